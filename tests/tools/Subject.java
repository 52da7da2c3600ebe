import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.locks.ReentrantLock;

/** A program for the tools to look at. It obeys each line of its input, and answers with one. */
public class Subject {
    static class Kept {
        long payload;
    }

    static final List<Object> kept = new ArrayList<>();
    static Object[] filling;
    static Object garbage;

    public static void main(String[] arguments) throws Exception {
        var input = new BufferedReader(new InputStreamReader(System.in));
        for (int i = 0; i < 1234; i++) kept.add(new Kept());
        System.out.println("ready");
        if (Boolean.getBoolean("subject.races")) race();
        for (String line; (line = input.readLine()) != null; ) System.out.println(obey(line));
    }

    static String obey(String order) throws Exception {
        switch (order) {
            case "churn" -> {
                for (int i = 0; i < 40_000; i++) garbage = new byte[1000];
            }
            case "count" -> {
                long count = 0;
                for (var bean : ManagementFactory.getGarbageCollectorMXBeans())
                    if (!bean.getName().endsWith("Cycles")) count += bean.getCollectionCount();
                return Long.toString(count);
            }
            case "collect" -> System.gc();
            case "deadlock" -> deadlock();
            case "fill" -> fill();
            case "load" -> Class.forName("java.sql.Date");
            case "search" -> {
                for (int i = 0; i < 300; i++)
                    try {
                        Subject.class.getClassLoader().loadClass("Missing");
                    } catch (ClassNotFoundException expected) {
                        // The search is the point.
                    }
            }
            default -> throw new IllegalArgumentException(order);
        }
        return "done";
    }

    /** Reads no input, whose arrival would move a deterministic run's clock. */
    static void race() throws Exception {
        Thread rival = start("rival", () -> obey("churn") + obey("churn"));
        for (int i = 0; i < 10; i++) obey("churn");
        rival.join();
        for (int i = 0; i < 200_000; i++) kept.set(0, Integer.toString(i));
        System.out.println(System.nanoTime() + " " + new Object().hashCode());
    }

    /** Leaves no room for even the smallest object, until the next byte of input. */
    static void fill() throws Exception {
        byte[] answer = "full\n".getBytes();
        // Linking these calls takes memory, so the first round does only that.
        for (int round = 0; round < 2; round++) {
            if (round > 0) takeAllMemory();
            System.out.write(answer, 0, round * answer.length);
            System.in.read(answer, 0, round);
        }
        filling = null;
    }

    static void takeAllMemory() {
        for (int size = 1 << 16; size > 0; size /= 2)
            try {
                while (true) {
                    var link = new Object[size];
                    link[0] = filling;
                    filling = link;
                }
            } catch (OutOfMemoryError expected) {
                // A smaller one may still fit.
            }
    }

    static void deadlock() throws Exception {
        var monitor = new Object();
        var lock = new ReentrantLock();
        var both = new CyclicBarrier(2);
        Thread left = start("left", () -> {
            synchronized (monitor) {
                both.await();
                lock.lock();
            }
            return null;
        });
        Thread right = start("right", () -> {
            lock.lock();
            both.await();
            synchronized (monitor) {
                return null;
            }
        });
        while (!lock.hasQueuedThread(left) || left.getState() != Thread.State.WAITING
                || right.getState() != Thread.State.BLOCKED) Thread.sleep(1);
    }

    static Thread start(String name, java.util.concurrent.Callable<Object> body) {
        var thread = new Thread(new java.util.concurrent.FutureTask<>(body), name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}
