import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CountDownLatch;

/** Writes a thread dump, with one virtual thread that has left its carrier and one that has not. */
public class Dump {
    static void await() {
        try {
            new CountDownLatch(1).await();
        } catch (InterruptedException interrupted) {
            throw new AssertionError(interrupted);
        }
    }

    public static void main(String[] arguments) throws Exception {
        Object lock = new StringBuilder();
        Thread parked = Thread.ofVirtual().name("parked").start(Dump::await);
        Thread pinned = Thread.ofVirtual().name("pinned").start(() -> {
            synchronized (lock) {
                await();
            }
        });
        while (parked.getState() != Thread.State.WAITING
                || pinned.getState() != Thread.State.WAITING) {
            Thread.sleep(1);
        }
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .dumpThreads(arguments[0], HotSpotDiagnosticMXBean.ThreadDumpFormat.JSON);
    }
}
