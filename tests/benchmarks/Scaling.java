import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntUnaryOperator;

/**
 * Makes COUNT things of one KIND, uses them, and drops them, with collections in between. Prints the
 * milliseconds that this took, and the kilobytes by which the process's peak memory grew.
 */
public class Scaling {
    /** Defined again and again, with other digits in its name. */
    public static class Guest0000000 implements IntUnaryOperator {
        static int calls;

        @Override
        public int applyAsInt(int value) { return value + ++calls; }
    }

    static class Definer extends ClassLoader {
        static final String TEMPLATE = readTemplate();

        static String readTemplate() {
            try (InputStream in = Scaling.class.getResourceAsStream("Scaling$Guest0000000.class")) {
                return new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
            } catch (IOException e) {
                throw new AssertionError(e);
            }
        }

        IntUnaryOperator newGuest(int number) throws ReflectiveOperationException {
            byte[] bytes = TEMPLATE.replace("Guest0000000", "Guest" + (1000000 + number))
                .getBytes(StandardCharsets.ISO_8859_1);
            return (IntUnaryOperator) defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
        }
    }

    static void check(boolean condition) {
        if (!condition) throw new AssertionError();
    }

    static void defineClasses(int count, boolean sharesLoader) throws Exception {
        Definer shared = new Definer();
        List<IntUnaryOperator> guests = new ArrayList<>();
        for (int i = 0; i < count; i++) guests.add((sharesLoader ? shared : new Definer()).newGuest(i));
        System.gc();
        for (int round = 1; round <= 20; round++) {
            for (IntUnaryOperator guest : guests) check(guest.applyAsInt(0) == round);
        }
    }

    static void startThreads(int count) throws Exception {
        CountDownLatch end = new CountDownLatch(1);
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            threads.add(new Thread(() -> {
                try {
                    end.await();
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
            }));
            threads.get(i).start();
        }
        System.gc();
        end.countDown();
        for (Thread thread : threads) thread.join();
    }

    static void internStrings(int count) {
        String[] strings = new String[count];
        for (int i = 0; i < count; i++) strings[i] = ("string " + i).intern();
        System.gc();
        for (int i = 0; i < count; i++) check(strings[i] == ("string " + i).intern());
    }

    static void whileHolding(int lockCount, Runnable action) {
        if (lockCount == 0) {
            action.run();
            return;
        }
        synchronized (new int[0]) {
            whileHolding(lockCount - 1, action);
        }
    }

    /** A thread that holds many locks needs a real monitor for each further one. */
    static void inflateMonitors(int count) throws Exception {
        for (int done = 0; done < count; done += 500) {
            Thread thread = new Thread(() -> whileHolding(32, () -> {
                for (int i = 0; i < 500; i++) {
                    Object lock = new Object();
                    synchronized (lock) {
                        lock.notify();
                    }
                }
            }));
            thread.start();
            thread.join();
        }
    }

    static void referWeakly(int count) {
        List<Object> kept = new ArrayList<>();
        List<WeakReference<Object>> references = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Object referent = new Object();
            references.add(new WeakReference<>(referent));
            if (i % 2 == 0) kept.add(referent);
        }
        System.gc();
        for (int i = 0; i < count; i += 2) check(references.get(i).get() == kept.get(i / 2));
    }

    static void fillHeap(int count) {
        Map<Integer, int[]> map = new HashMap<>();
        for (int i = 0; i < 4 * count; i++) map.put(i % count, new int[] {i, 0, 0, 0, 0});
        System.gc();
        for (int i = 0; i < count; i++) check(map.get(i)[0] == 3 * count + i);
    }

    static long readPeakKilobytes() throws IOException {
        return Long.parseLong(Files.readString(Path.of("/proc/self/status")).split("VmHWM:\\s*")[1].split(" ")[0]);
    }

    public static void main(String[] arguments) throws Exception {
        int count = Integer.parseInt(arguments[1]);
        long kilobytes = readPeakKilobytes();
        long start = System.nanoTime();

        switch (arguments[0]) {
            case "classes" -> defineClasses(count, true);
            case "loaders" -> defineClasses(count, false);
            case "threads" -> startThreads(count);
            case "interned-strings" -> internStrings(count);
            case "monitors" -> inflateMonitors(count);
            case "weak-references" -> referWeakly(count);
            case "heap" -> fillHeap(count);
            default -> throw new IllegalArgumentException(arguments[0]);
        }
        System.gc();
        System.out.println((System.nanoTime() - start) / 1e6 + " " + (readPeakKilobytes() - kilobytes));
    }
}
