import java.lang.management.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;

/**
 * Parks -Dcount virtual threads, in Object.wait if -Dwait=true. Prints the memory that they take and
 * the length of the young pauses that follow; see compare.py.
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
        int count = Integer.getInteger("count", 1_000_000);
        boolean waits = Boolean.getBoolean("wait");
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
        System.out.println("heap-bytes-each " + (measureHeap() - before) / count);

        long[] pauses = new long[41];
        Arrays.setAll(pauses, i -> measurePause(collectors));
        Arrays.sort(pauses);
        System.out.println("young-pause-us " + pauses[pauses.length / 2] / 1e3);

        String status = Files.readString(Path.of("/proc/self/status"));
        System.out.println("peak-resident-mb " + Long.parseLong(status.split("VmHWM:\\s*")[1].split(" ")[0]) / 1024);
    }
}
