import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.*;
import java.lang.ref.WeakReference;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import javax.management.ObjectName;

/** Has virtual threads in every state, and writes each kind of dump into the working folder. */
public class Dump {
    record Basket(int number, byte[] contents) {}

    static final Object HELD = new StringBuilder(), AWAITED = new StringBuffer();
    static final CountDownLatch NEVER = new CountDownLatch(1);
    static volatile boolean isSpinning;

    static void shop(int number) {
        Basket basket = new Basket(number, new byte[8]);
        try {
            NEVER.await();
        } catch (InterruptedException interrupted) {
            System.out.println(basket);
        }
    }

    static void spin() {
        synchronized (HELD) {
            for (isSpinning = true; isSpinning;) {
                continue;
            }
        }
    }

    static void enter() {
        synchronized (HELD) {
            isSpinning = false;
        }
    }

    static void awaitNotice() {
        synchronized (Dump.class) {
            synchronized (AWAITED) {
                try {
                    AWAITED.wait();
                } catch (InterruptedException interrupted) {
                    throw new AssertionError(interrupted);
                }
            }
        }
    }

    static void abandoned() {
        LockSupport.park();
    }

    static Thread await(Thread thread, Thread.State state) throws Exception {
        while (thread.getState() != state) {
            Thread.sleep(1);
        }
        return thread;
    }

    static String command(String name, String... arguments) throws Exception {
        return (String) ManagementFactory.getPlatformMBeanServer().invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"), name,
                new Object[] {arguments}, new String[] {String[].class.getName()});
    }

    static void printCarrier(Thread mounted) {
        for (ThreadInfo info : ManagementFactory.getThreadMXBean().dumpAllThreads(true, false)) {
            if (info.getLockOwnerId() == mounted.threadId()) {
                System.out.println(info.getThreadState() + " " + info.getLockInfo().getClassName() + " "
                        + info.getLockedMonitors().length + " " + Stream.of(info.getStackTrace())
                                .limit(2).map(StackTraceElement::getMethodName).toList());
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        ExecutorService shoppers =
                Executors.newThreadPerTaskExecutor(Thread.ofVirtual().name("shopper-", 0).factory());
        BlockingQueue<Thread> threads = new LinkedBlockingQueue<>();
        int count = Integer.parseInt(arguments[0]);
        for (int i = 0; i < count; i++) {
            int number = i;
            shoppers.execute(() -> {
                threads.add(Thread.currentThread());
                shop(number);
            });
        }
        for (int i = 0; i < count; i++) {
            await(threads.take(), Thread.State.WAITING);
        }
        Thread spinner = Thread.ofVirtual().name("spinner").start(Dump::spin);
        while (!isSpinning) {
            Thread.sleep(1);
        }
        ExecutorService others = Executors.newVirtualThreadPerTaskExecutor();
        others.execute(() -> {
            threads.add(Thread.currentThread());
            enter();
        });
        await(threads.take(), Thread.State.BLOCKED).setName("entrant");
        others.execute(() -> {
            threads.add(Thread.currentThread());
            awaitNotice();
        });
        await(threads.take(), Thread.State.WAITING).setName("waiter");
        WeakReference<Thread> weak =
                new WeakReference<>(await(Thread.startVirtualThread(Dump::abandoned), Thread.State.WAITING));

        printCarrier(spinner);
        for (String kind : Arrays.copyOfRange(arguments, 1, arguments.length)) {
            String file = Path.of("dump." + kind).toAbsolutePath().toString();
            HotSpotDiagnosticMXBean bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
            switch (kind) {
                case "print" -> Files.writeString(Path.of(file), command("threadPrint"));
                case "json" -> bean.dumpThreads(file, HotSpotDiagnosticMXBean.ThreadDumpFormat.JSON);
                case "txt" -> bean.dumpThreads(file, HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
                case "hprof" -> bean.dumpHeap(file, false);
            }
        }
        java.lang.ref.Reference.reachabilityFence(List.of(shoppers, others, weak));
    }
}
