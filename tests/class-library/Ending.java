// Has a shutdown hook, and is ended by a signal or by embedder.c.
public class Ending {
    static void addHook() {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
    }

    static void leaveThread() {
        addHook();
        System.out.println(System.getProperty("java.vm.name"));
        new Thread(() -> {
            java.util.concurrent.locks.LockSupport.parkNanos(50_000_000);
            System.out.println("last thread");
        }).start();
    }

    public static void main(String[] args) throws Exception {
        addHook();
        System.out.println("ready");
        Thread.sleep(Long.MAX_VALUE);
    }
}
