import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.ReentrantLock;
import javax.management.*;
import javax.management.openmbean.CompositeData;

/** Prints what the management beans say, in words that any VM should agree on. */
public class Beans {
    static Object kept;

    static void collectors() throws Exception {
        BlockingQueue<Notification> news = new LinkedBlockingQueue<>();
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            System.out.println(collector.getName() + " " + new TreeSet<>(List.of(collector.getMemoryPoolNames())));
            ((NotificationEmitter) collector).addNotificationListener((item, data) -> news.add(item), null, null);
        }
        kept = new byte[1 << 20];
        System.gc();
        GarbageCollectionNotificationInfo info;
        do info = GarbageCollectionNotificationInfo.from((CompositeData) news.take().getUserData());
        while (!info.getGcCause().equals("System.gc()"));
        System.out.println(info.getGcName() + ", " + info.getGcAction() + ", number " + info.getGcInfo().getId());
        System.out.println(info.getGcInfo().getMemoryUsageBeforeGc().get("Eden Space").getUsed() > 1 << 20);
        System.out.println(info.getGcInfo().getMemoryUsageAfterGc().get("Tenured Gen").getUsed() > 1 << 20);
    }

    static void thresholds() throws Exception {
        BlockingQueue<String> news = new LinkedBlockingQueue<>();
        ((NotificationEmitter) ManagementFactory.getMemoryMXBean())
            .addNotificationListener((item, data) -> news.add(item.getType()), null, null);
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getType() != MemoryType.HEAP || !pool.isUsageThresholdSupported()) continue;
            pool.setUsageThreshold(pool.getUsage().getUsed() + (4 << 20));
            pool.setCollectionUsageThreshold(pool.getUsageThreshold());
            kept = new byte[8 << 20];
            System.gc();
            System.out.println(pool.getName() + " " + new TreeSet<>(List.of(news.take(), news.take())));
            System.out.println(pool.getPeakUsage().getUsed() >= pool.getCollectionUsage().getUsed());
        }
    }

    static Thread start(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    /** One thread has a monitor and wants a lock; the other, the reverse. */
    static List<Thread> deadlock() throws Exception {
        ReentrantLock lock = new ReentrantLock();
        Object monitor = new BitSet();
        Phaser bothHoldOne = new Phaser(2);
        List<Thread> threads = List.of(
            start("left", () -> { synchronized (monitor) { bothHoldOne.arriveAndAwaitAdvance(); lock.lock(); } }),
            start("right", () -> { lock.lock(); bothHoldOne.arriveAndAwaitAdvance(); synchronized (monitor) { lock.unlock(); } }));
        while (ManagementFactory.getThreadMXBean().findDeadlockedThreads() == null) Thread.sleep(2);
        return threads;
    }

    static void threads() throws Exception {
        com.sun.management.ThreadMXBean bean = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        for (Thread thread : deadlock()) {
            ThreadInfo info = bean.getThreadInfo(new long[] {thread.getId()}, true, true)[0];
            System.out.println(info.getThreadName() + " " + info.getThreadState() + " on "
                + info.getLockInfo().getClassName() + " of " + info.getLockOwnerName());
            for (MonitorInfo monitor : info.getLockedMonitors())
                System.out.println("  locked " + monitor.getClassName() + " in " + monitor.getLockedStackFrame());
            for (LockInfo lock : info.getLockedSynchronizers()) System.out.println("  holds " + lock.getClassName());
            System.out.println("  " + (bean.getThreadCpuTime(thread.getId()) > 0) + " " + (bean.getThreadUserTime(thread.getId()) >= 0));
        }
        System.out.println(bean.findMonitorDeadlockedThreads() + " " + bean.getThreadInfo(1 << 30) + " " + bean.getThreadCpuTime(1 << 30));
        for (int i = 0; i < 50; i++) {
            Thread brief = new Thread(() -> {
                for (long end = System.nanoTime() + 1_000_000; System.nanoTime() < end;) continue;
                if (bean.getCurrentThreadUserTime() > bean.getCurrentThreadCpuTime())
                    System.out.println("more user time than time");
            });
            brief.start();
            brief.join();
        }
        long before = bean.getCurrentThreadAllocatedBytes();
        kept = new byte[1_000_000];
        System.out.println("allocated " + (bean.getCurrentThreadAllocatedBytes() - before) / 10_000);
        System.out.println(bean.dumpAllThreads(false, false, 1).length == bean.getThreadCount());
    }

    static void everyAttribute() throws Exception {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        for (ObjectName name : server.queryNames(new ObjectName("java.lang:*"), null))
            for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes())
                try {
                    server.getAttribute(name, attribute.getName());
                } catch (RuntimeMBeanException failure) {
                    if (!(failure.getCause() instanceof UnsupportedOperationException)) throw failure;
                }
        HotSpotDiagnosticMXBean options = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        for (String name : List.of("MaxHeapSize", "UseCompressedOops", "ObjectAlignmentInBytes"))
            System.out.println(name + " " + options.getVMOption(name).getValue());
        System.out.println(ManagementFactory.getRuntimeMXBean().getInputArguments());
        System.out.println(ManagementFactory.getClassLoadingMXBean().getLoadedClassCount() > 500);
        System.out.println(ManagementFactory.getCompilationMXBean().getTotalCompilationTime() >= 0);
    }

    public static void main(String[] arguments) throws Exception {
        if (arguments.length > 0) {
            deadlock();
            System.out.println("stuck");
            System.in.read();
            return;
        }
        collectors();
        thresholds();
        threads();
        everyAttribute();
    }
}
