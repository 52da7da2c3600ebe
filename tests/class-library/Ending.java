// Says that it is ready, and waits to be ended by a signal.
public class Ending {
    public static void main(String[] args) throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        System.out.println("ready");
        Thread.sleep(Long.MAX_VALUE);
    }
}
