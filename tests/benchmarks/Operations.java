import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntUnaryOperator;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.Deflater;

/** Times the VM's services one at a time, and prints "name nanoseconds" for each. */
public class Operations {
    static final long BATCH_NANOSECONDS = Long.getLong("batch.ms", 20) * 1_000_000;
    static final int BATCHES = 25;

    interface Operation {
        long repeat(int count) throws Throwable;
    }

    public static class Subject {
        public int value;

        public int add(int x) { return value + x; }
    }

    static class Definer extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    static final Map<String, Operation> OPERATIONS = new LinkedHashMap<>();
    static final Subject SUBJECT = new Subject();
    static final MethodHandle CONSTANT_HANDLE;
    static final VarHandle VALUE;
    static MethodHandle variableHandle;
    static Object escaped;
    static long sink;

    static {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            CONSTANT_HANDLE = variableHandle =
                lookup.findVirtual(Subject.class, "add", MethodType.methodType(int.class, int.class));
            VALUE = lookup.findVarHandle(Subject.class, "value", int.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static void add(String name, Operation operation) { OPERATIONS.put(name, operation); }

    static void addReflection() throws ReflectiveOperationException {
        Method method = Subject.class.getMethod("add", int.class);
        Field field = Subject.class.getField("value");
        Constructor<Subject> constructor = Subject.class.getConstructor();
        IntUnaryOperator proxy = (IntUnaryOperator) Proxy.newProxyInstance(
            null, new Class<?>[] {IntUnaryOperator.class}, (self, called, values) -> values[0]);

        add("Method.invoke", n -> { long sum = 0; while (n-- > 0) sum += (int) method.invoke(SUBJECT, n); return sum; });
        add("Field.get", n -> { long sum = 0; while (n-- > 0) sum += (int) field.get(SUBJECT); return sum; });
        add("Constructor.newInstance", n -> { while (n-- > 0) escaped = constructor.newInstance(); return 0; });
        add("Class.getMethod", n -> { while (n-- > 0) escaped = Subject.class.getMethod("add", int.class); return 0; });
        add("Class.forName", n -> { while (n-- > 0) escaped = Class.forName("Operations$Subject"); return 0; });
        add("Array.newInstance", n -> { while (n-- > 0) escaped = java.lang.reflect.Array.newInstance(Subject.class, 4); return 0; });
        add("proxy-call", n -> { long sum = 0; while (n-- > 0) sum += proxy.applyAsInt(n); return sum; });
    }

    static void addHandles() {
        add("constant-handle", n -> { long sum = 0; while (n-- > 0) sum += (int) CONSTANT_HANDLE.invokeExact(SUBJECT, n); return sum; });
        add("variable-handle", n -> { long sum = 0; while (n-- > 0) sum += (int) variableHandle.invokeExact(SUBJECT, n); return sum; });
        add("converting-handle", n -> { while (n-- > 0) escaped = variableHandle.invoke((Object) SUBJECT, (Object) 1); return 0; });
        add("VarHandle.getAndAdd", n -> { long sum = 0; while (n-- > 0) sum += (int) VALUE.getAndAdd(SUBJECT, 0); return sum; });
        add("concatenation", n -> { while (n-- > 0) escaped = "item " + n + " of " + sink; return 0; });
    }

    static int descend(int depth, RuntimeException exception) {
        if (depth > 0) return descend(depth - 1, exception) + 1;
        throw exception != null ? exception : new IllegalStateException();
    }

    static Operation throwing(int depth, RuntimeException exception) {
        return n -> {
            long caught = 0;
            while (n-- > 0) {
                try {
                    descend(depth, exception);
                } catch (RuntimeException e) {
                    caught++;
                }
            }
            return caught;
        };
    }

    static void addExceptions() {
        add("throw-new", throwing(0, null));
        add("throw-new-100-deep", throwing(100, null));
        add("throw-again-10-deep", throwing(10, new IllegalStateException()));
        add("getStackTrace", n -> { while (n-- > 0) escaped = new Throwable().getStackTrace(); return 0; });
        add("StackWalker", n -> { while (n-- > 0) escaped = StackWalker.getInstance().walk(frames -> frames.count()); return 0; });
    }

    static Operation beneath(int depth, Operation operation) {
        return depth == 0 ? operation : n -> beneath(depth - 1, operation).repeat(n);
    }

    static void addDeepStacks() {
        StackWalker walker = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

        add("getCallerClass-1000-deep", beneath(1000, n -> { while (n-- > 0) escaped = walker.getCallerClass(); return 0; }));
        add("StackWalker-1000-deep", beneath(1000, n -> { while (n-- > 0) escaped = walker.walk(frames -> frames.count()); return 0; }));
        add("getStackTrace-1000-deep", beneath(1000, n -> { while (n-- > 0) escaped = new Throwable().getStackTrace(); return 0; }));
    }

    static void addNatives() {
        Adler32 adler = new Adler32();
        CRC32 crc = new CRC32();
        Deflater deflater = new Deflater();
        byte[] megabyte = new byte[1 << 20];
        java.io.File missing = new java.io.File("/missing");

        add("JNI-call", n -> { while (n-- > 0) adler.update(n); return adler.getValue(); });
        add("JNI-with-large-array", n -> { while (n-- > 0) { deflater.reset(); deflater.setDictionary(megabyte); } return deflater.getAdler(); });
        add("CRC32-large-array", n -> { while (n-- > 0) crc.update(megabyte); return crc.getValue(); });
        add("JNI-with-fields", n -> { long sum = 0; while (n-- > 0) sum += missing.exists() ? 1 : 0; return sum; });
        add("nanoTime", n -> { long sum = 0; while (n-- > 0) sum += System.nanoTime(); return sum; });
        add("identityHashCode", n -> { long sum = 0; while (n-- > 0) sum += new Object().hashCode(); return sum; });
        add("String.intern", n -> { while (n-- > 0) escaped = Integer.toString(n & 1023).intern(); return 0; });
        add("clone", n -> { int[] array = new int[16]; while (n-- > 0) escaped = array.clone(); return 0; });
        add("System.gc", n -> { while (n-- > 0) System.gc(); return 0; });
    }

    static Operation onThreads(int threadCount, Runnable step) {
        return n -> {
            Thread[] threads = new Thread[threadCount];
            Arrays.setAll(threads, t -> new Thread(() -> { for (int i = t; i < n; i += threadCount) step.run(); }));
            for (Thread thread : threads) thread.start();
            for (Thread thread : threads) thread.join();
            return 0;
        };
    }

    static void takeTurn() {
        synchronized (SUBJECT) {
            SUBJECT.notify();
            try {
                SUBJECT.wait(1);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }

    static void addThreads() {
        Object monitor = new Object();
        ReentrantLock lock = new ReentrantLock();
        Map<Integer, Integer> map = new ConcurrentHashMap<>();

        add("uncontended-monitor", n -> { Object own = escaped = new Object(); while (n-- > 0) synchronized (own) { sink++; } return 0; });
        add("contended-monitor", onThreads(4, () -> { synchronized (monitor) { sink++; } }));
        add("contended-lock", onThreads(4, () -> { lock.lock(); sink++; lock.unlock(); }));
        add("ConcurrentHashMap", onThreads(4, () -> map.merge((int) sink++ & 255, 1, Integer::sum)));
        add("wait-notify", onThreads(2, Operations::takeTurn));
        add("start-thread", n -> { while (n-- > 0) onThreads(1, () -> { }).repeat(0); return 0; });
        add("getThreadInfo", n -> { while (n-- > 0) escaped = ManagementFactory.getThreadMXBean().dumpAllThreads(false, false); return 0; });
    }

    static Operation defining(String name) throws IOException {
        try (InputStream stream = Operations.class.getResourceAsStream(name + ".class")) {
            byte[] bytes = stream.readAllBytes();
            return n -> { while (n-- > 0) escaped = new Definer().define(bytes); return 0; };
        }
    }

    /** The best of several batches, each sized to take about the same time. */
    static double measure(Operation operation) throws Throwable {
        double best = Double.MAX_VALUE;
        int count = 4;

        // Many short calls, so that the loop is compiled as a method, and not only from within.
        long warm = System.nanoTime() + 10 * BATCH_NANOSECONDS;
        for (int call = 0; call < 20_000 && System.nanoTime() < warm; call++) sink += operation.repeat(count);
        for (int batch = 0; batch < BATCHES;) {
            long start = System.nanoTime();
            sink += operation.repeat(count);
            long elapsed = System.nanoTime() - start;
            if (elapsed < BATCH_NANOSECONDS / 2 && count < 1 << 30) {
                count *= 2;
            } else {
                best = Math.min(best, (double) elapsed / count);
                batch++;
            }
        }
        return best;
    }

    /** Those whose names match one of the regular expressions, or all. */
    static void run(String[] patterns) throws Throwable {
        for (String name : OPERATIONS.keySet()) {
            if (patterns.length == 0 || Arrays.stream(patterns).anyMatch(name::matches)) {
                System.out.println(name + " " + measure(OPERATIONS.get(name)));
            }
        }
    }

    public static void main(String[] patterns) throws Throwable {
        addReflection();
        addHandles();
        addExceptions();
        addDeepStacks();
        addNatives();
        addThreads();
        add("define-small-class", defining("Operations$Subject"));
        add("define-large-class", defining("Operations"));
        run(patterns);
    }
}
