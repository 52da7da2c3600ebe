// Drives probe.c through every family of JNI functions. HotSpot gives the expected output.
import java.lang.reflect.*;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.Callable;

public class Probe {
    static class Base { String name() { return "base"; } }
    static class Derived extends Base { @Override String name() { return "derived"; } }
    static class Guest { public String toString() { return "guest"; } }

    boolean z = true; byte b = -2; char c = 'é'; short s = -4; int i = 5; long j = 1L << 40;
    float f = 0.5f; double d = -0.25; Object l = "l";
    static long total = 9;

    Probe() {}
    Probe(int i, double d) { this.i = i; this.d = d; }

    static String show(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object l) {
        return Arrays.asList(z, b, (int) c, s, i, j, f, d, l).toString();
    }
    static void collect() { System.gc(); }
    static void greet() {
        Thread self = Thread.currentThread();
        System.out.println(self.getName() + " " + self.isDaemon() + " " + self.getThreadGroup().getName());
    }

    static native String forward(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object l);
    static native double sumMany(int a, float b, long c, double d, int e, float f, long g, double h,
            int i, float j, long k, double l, int m, float n, long o, double p, int q, float r, long s,
            double t, int u, int[] v);
    static native byte narrow(int value);
    static native float narrow(double value);
    static native int über_all();
    static native int registered();
    static native int absent();
    static native long allocate(int size);
    native void doubleFields();
    static native Probe construct();
    static native String names(Base base);
    static native void reverse(long[] values, int mode);
    static native void addCritically(int[] to, int[] from);
    static native byte[] slice(byte[] bytes, int start, int count);
    static native Object[] fill(Class<?> type, Object first, Object second);
    static native String describe(String text);
    static native String substring(String text, int start, int count);
    static native String references();
    static native Object rethrow(Callable<?> action);
    static native void lookUp(String type, String method, String field);
    static native boolean holdsWhileEntered(Object lock);
    static native void leave(Object lock);
    static native ByteBuffer wrapTail(ByteBuffer buffer);
    static native Object roundTrip(Member member);
    static native Class<?> define(ClassLoader loader, byte[] bytes);
    static native Object[] relatives(Class<?> type);
    static native void greetFromNativeThread(boolean daemon);
    static native void unregister();

    static void print(String title, Callable<?> action) {
        try {
            System.out.println(title + ": " + Arrays.deepToString(new Object[] {action.call()}));
        } catch (Throwable thrown) {
            System.out.println(title + ": " + thrown.getClass().getName());
        }
    }

    static void callsAndFields() {
        print("forward", () -> forward(true, (byte) -1, '\uffff', (short) -3, 4, -5L << 33, 6.5f, 7.5, "x"));
        print("many", () -> sumMany(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, new int[22]));
        print("overloads", () -> narrow(0x180) + " " + narrow(1.25) + " " + über_all());
        print("registered", Probe::registered);
        print("absent", Probe::absent);
        Probe p = new Probe();
        p.doubleFields();
        print("fields", () -> show(p.z, p.b, p.c, p.s, p.i, p.j, p.f, p.d, p.l) + total);
        print("construct", () -> construct().i + " " + construct().d);
        print("dispatch", () -> names(new Derived()));
    }

    static void arraysAndStrings() {
        for (int mode = 0; mode <= 2; mode++) {
            long[] values = {1, 2, 3};
            reverse(values, mode);
            print("release " + mode, () -> values);
        }
        int[] sums = {1, 2};
        addCritically(sums, new int[] {10, 20});
        print("critical", () -> sums);
        print("slice", () -> slice(new byte[] {1, 2, 3}, 1, 2));
        print("slice past the end", () -> slice(new byte[3], 2, 2));
        print("fill", () -> fill(String.class, "a", null));
        print("fill wrongly", () -> fill(String.class, "a", 1));
        for (String text : new String[] {"", "dish", "é\0", "皿\ud83e\uddeb\ud800"})
            print("text", () -> describe(text) + " " + substring(text, 0, text.length()).equals(text));
        print("substring past the end", () -> substring("dish", 3, 2));
    }

    static void classesAndThreads() {
        print("no class", () -> { lookUp("no/Such", "", ""); return null; });
        print("no method", () -> { lookUp("Probe", "such", ""); return null; });
        print("no field", () -> { lookUp("Probe", "collect", "such"); return null; });
        print("method", () -> roundTrip(Base.class.getDeclaredMethod("name")));
        print("constructor", () -> roundTrip(Probe.class.getDeclaredConstructor()));
        print("field", () -> roundTrip(Probe.class.getDeclaredField("j")));
        print("define", () -> {
            ClassLoader loader = new ClassLoader(null) {};
            byte[] bytes = Probe.class.getResourceAsStream("Probe$Guest.class").readAllBytes();
            return define(loader, bytes).getClassLoader() == loader;
        });
        print("relatives", () -> new Object[] {relatives(Integer.class), relatives(Runnable.class), relatives(int[].class)});
        greetFromNativeThread(false);
        greetFromNativeThread(true);
    }

    public static void main(String[] args) throws Exception {
        System.load(args[0]);
        callsAndFields();
        arraysAndStrings();
        classesAndThreads();
        print("references", Probe::references);
        print("returned", () -> rethrow(() -> "fine"));
        print("rethrown", () -> rethrow(() -> { throw new java.io.IOException(); }));
        print("monitor", () -> holdsWhileEntered(args) + " " + Thread.holdsLock(args));
        print("not the owner", () -> { leave(args); return null; });
        print("direct", () -> wrapTail(ByteBuffer.allocateDirect(4).put(3, (byte) 8)).get(2));
        print("not direct", () -> wrapTail(ByteBuffer.allocate(4)));
        unregister();
        print("unregistered", Probe::registered);

        Field theUnsafe = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        theUnsafe.setAccessible(true);
        sun.misc.Unsafe unsafe = (sun.misc.Unsafe) theUnsafe.get(null);
        unsafe.freeMemory(allocate(1 << 24));
        System.out.println("allocates after freeing a native block: " + (unsafe.allocateMemory(8) != 0));
    }
}
