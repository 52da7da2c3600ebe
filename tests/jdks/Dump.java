import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CountDownLatch;

/** Writes a thread dump, with two parked virtual threads, of which one holds a monitor. */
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
        Thread owner = Thread.ofVirtual().name("owner").start(() -> {
            synchronized (lock) {
                await();
            }
        });
        while (parked.getState() != Thread.State.WAITING
                || owner.getState() != Thread.State.WAITING) {
            Thread.sleep(1);
        }
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .dumpThreads(arguments[0], HotSpotDiagnosticMXBean.ThreadDumpFormat.JSON);
    }
}
