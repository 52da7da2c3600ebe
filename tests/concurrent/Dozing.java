import java.util.concurrent.locks.LockSupport;

/** Threads wake at any moment, pauses included, and only their stacks hold their objects. */
public class Dozing {
    static volatile boolean isDone;
    static volatile Object litter;

    static void doze(long nanos) {
        while (!isDone) {
            long[] own = {nanos};
            for (int i = 0; i < 40; i++) {
                litter = new long[100];
                LockSupport.parkNanos(nanos);
            }
            if (own[0] != nanos) {
                throw new AssertionError(own[0]);
            }
        }
    }

    public static void main(String[] args) {
        for (int i = 1; i <= 8; i++) {
            long nanos = 500_000L * i;
            new Thread(() -> doze(nanos)).start();
        }
        for (int i = 0; i < 20; i++) {
            litter = new long[10_000];
            System.gc();
        }
        isDone = true;
        System.out.println("intact");
    }
}
