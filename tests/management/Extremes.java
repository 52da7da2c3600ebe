// Asks the beans for more objects than a thread has handles, and for a dump without a file.
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.*;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.concurrent.locks.ReentrantLock;

public class Extremes {
    public static void main(String[] arguments) throws Exception {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long[] ids = new long[200_000];
        Arrays.fill(ids, Thread.currentThread().getId());
        System.out.println(threads.getThreadInfo(ids).length);

        ReentrantLock[] locks = new ReentrantLock[300_000];
        for (int i = 0; i < locks.length; i++)
            (locks[i] = new ReentrantLock()).lock();
        ThreadInfo info = threads.getThreadInfo(new long[] {ids[0]}, false, true)[0];
        System.out.println(info.getLockedSynchronizers().length);
        Reference.reachabilityFence(locks);

        System.setProperty("jdk.management.heapdump.allowAnyFileSuffix", "true");
        try {
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(null, true);
        } catch (NullPointerException expected) {
            System.out.println("no file");
        }
    }
}
