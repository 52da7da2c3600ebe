/** Prints what kind of virtual thread it gets, and whether an object is finalized. */
public class Switches {
    static volatile int finalized;

    @Override
    @SuppressWarnings("removal")
    protected void finalize() {
        finalized++;
    }

    @SuppressWarnings("removal")
    public static void main(String[] arguments) throws Exception {
        Thread.startVirtualThread(() -> System.out.println(Thread.currentThread().getClass()
                + (Thread.getAllStackTraces().containsKey(Thread.currentThread()) ? " listed" : " unlisted"))).join();

        new Switches();
        System.gc();
        System.runFinalization();
        long threads = Thread.getAllStackTraces().keySet().stream()
                .filter(each -> each.getName().equals("Finalizer")).count();
        while (finalized < threads) {
            Thread.sleep(1);
        }
        System.out.println("finalized " + finalized + ", finalizer threads " + threads);
    }
}
