import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;

/** What a monitoring tool learns about Shenandoah's cycles. */
public class CycleBeans {
    static final int MB = 1 << 20;
    static volatile Object kept;

    static void check(boolean condition, Object seen) {
        if (!condition) {
            throw new AssertionError(seen);
        }
    }

    public static void main(String[] args) throws Exception {
        GarbageCollectorMXBean cycles = ManagementFactory.newPlatformMXBeanProxy(
                ManagementFactory.getPlatformMBeanServer(),
                "java.lang:type=GarbageCollector,name=Shenandoah Cycles", GarbageCollectorMXBean.class);
        MemoryPoolMXBean pool = ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(each -> each.getName().equals("Shenandoah")).findFirst().get();
        BlockingQueue<GarbageCollectionNotificationInfo> news = new ArrayBlockingQueue<>(100);

        System.gc();
        kept = new byte[8 * MB];
        kept = new byte[4 * MB];
        pool.setCollectionUsageThreshold(12 * MB);
        ((NotificationEmitter) cycles).addNotificationListener((notification, unused) -> news.add(
                GarbageCollectionNotificationInfo.from((CompositeData) notification.getUserData())), null, null);
        long count = cycles.getCollectionCount();
        System.gc();
        check(cycles.getCollectionCount() == count + 1, cycles.getCollectionCount());

        GarbageCollectionNotificationInfo info = news.take();
        long before = info.getGcInfo().getMemoryUsageBeforeGc().get("Shenandoah").getUsed();
        long after = info.getGcInfo().getMemoryUsageAfterGc().get("Shenandoah").getUsed();
        check(info.getGcAction().equals("end of GC cycle"), info.getGcAction());
        check(info.getGcCause().equals("System.gc()"), info.getGcCause());
        check(after > 4 * MB && before - after > 7 * MB, before + " to " + after);
        check(pool.getCollectionUsage().getUsed() == after, pool.getCollectionUsage());
        check(pool.getCollectionUsageThresholdCount() == 0, "a pause crossed the threshold");
        System.out.println("intact");
    }
}
