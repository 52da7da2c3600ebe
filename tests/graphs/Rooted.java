import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.concurrent.Semaphore;

/** Keeps things alive without a static field of theirs. An argument names a dump to write. */
public class Rooted {
    /** Only its running static method keeps its loader alive. */
    public static class Worker {
        public static void start(Semaphore running) {
            new Thread(() -> {
                running.release();
                new Semaphore(0).acquireUninterruptibly();
            }, "forgotten").start();
        }
    }

    /** Its one instance hangs from a class that has no static fields. */
    static class Cached {}

    static class Bare {}

    static final ClassValue<Cached> cache = new ClassValue<>() {
        @Override
        protected Cached computeValue(Class<?> type) { return new Cached(); }
    };

    public static void main(String[] dump) throws Exception {
        URL[] path = {Rooted.class.getProtectionDomain().getCodeSource().getLocation()};
        Semaphore running = new Semaphore(0);
        new URLClassLoader("webapp", path, null).loadClass("Rooted$Worker").getMethod("start", Semaphore.class).invoke(null, running);
        running.acquire();
        cache.get(Bare.class);
        if (dump.length > 0) ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(dump[0], true);
        System.exit(0);
    }
}
