import java.util.concurrent.locks.LockSupport;

/** Parks a virtual thread that holds monitors in two of its frames. */
public class Pinned {
    static synchronized void outer() {
        descend(20);
    }

    static void descend(int depth) {
        if (depth > 0) {
            descend(depth - 1);
            return;
        }
        synchronized (String.class) {
            synchronized (System.in) {
                LockSupport.parkNanos(1_000_000);
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        Thread.startVirtualThread(Pinned::outer).join();
    }
}
