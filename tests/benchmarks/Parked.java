import java.lang.management.*;
import java.util.*;
import java.util.concurrent.*;

/**
 * Parks some virtual threads, and prints the heap that each takes and the length of the young pauses
 * that follow; see virtual_threads.py.
 */
public class Parked {
    static Object garbage;

    static long measureHeap() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }

    static long countCollections(List<GarbageCollectorMXBean> collectors) {
        return collectors.stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
    }

    /** The longest that a thousand allocations take, on the way to the next collection. */
    static long measurePause(List<GarbageCollectorMXBean> collectors) {
        long longest = 0;
        for (long count = countCollections(collectors); countCollections(collectors) == count;) {
            long start = System.nanoTime();
            for (int i = 0; i < 1000; i++) {
                garbage = new byte[40];
            }
            longest = Math.max(longest, System.nanoTime() - start);
        }
        return longest;
    }

    public static void main(String[] arguments) throws Exception {
        int count = Integer.parseInt(arguments[0]);
        boolean waits = arguments[1].equals("wait");
        List<GarbageCollectorMXBean> collectors = ManagementFactory.getGarbageCollectorMXBeans();
        CountDownLatch arrived = new CountDownLatch(count);
        CountDownLatch never = new CountDownLatch(1);
        long before = measureHeap();
        for (int i = 0; i < count; i++) {
            Thread.startVirtualThread(new FutureTask<>(() -> {
                arrived.countDown();
                if (waits) {
                    Object lock = new Object();
                    synchronized (lock) {
                        lock.wait();
                    }
                }
                never.await();
                return null;
            }));
        }
        arrived.await();
        System.out.println("bytes " + (measureHeap() - before) / count);

        long[] pauses = new long[41];
        Arrays.setAll(pauses, i -> measurePause(collectors));
        Arrays.sort(pauses);
        System.out.println("pause " + pauses[pauses.length / 2] / 1e6);
    }
}
