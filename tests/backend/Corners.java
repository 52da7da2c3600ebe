import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Proxy;
import java.nio.channels.ByteChannel;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.List;
import java.util.RandomAccess;
import java.util.function.IntToLongFunction;

/** Prints a checksum for each corner of code generation. Every engine must print the same. */
public class Corners {
    static final int ROUNDS = 3000;
    static final double[] DOUBLES = {0.0, -0.0, 1.5, -2.5, Double.NaN, 1e300, -1e300, 0x1p31, -0x1p63};
    static final long[] LONGS = {0, 1, -1, 7, -64, Integer.MIN_VALUE, 1L << 32, Long.MIN_VALUE};

    static void report(String name, IntToLongFunction round) {
        long sum = 0;
        for (int i = 0; i < ROUNDS; i++) {
            sum = sum * 31 + round.applyAsLong(i);
        }
        System.out.println(name + " " + sum);
    }

    static long spread(int depth, byte a, long b, double c, String d, float e, int f, long g, char h,
            double i, double j, double k, double l, float m, double n, double o, float p, int q,
            int[] r, long s, short t, Object u) {
        if (depth > 0) {
            return b + spread(depth - 1, (byte) t, g, i, d, m, q, s, h, j, k, l, n, p, o, c, e, f,
                    new int[] {q}, b, a, r) + r[0] + d.length();
        }
        return a + 3 * b + f + 5 * g + h + 7 * q + r[0] + 11 * s + t + (u == null ? 0 : 1)
                + (long) (c + 2 * e + 3 * i + 4 * j + 5 * k + 6 * l + 7 * m + 8 * n + 9 * o + p);
    }

    static long pressure(int seed) {
        int a = seed, b = 1, c = 2, d = 3, e = 4, f = 5, g = 6, h = 7;
        long i = 8, j = 9, k = 10, l = 11, m = 12, n = 13, o = 14, p = 15;
        int[] left = {1}, right = {2};
        for (int step = 0; step < 20; step++) {
            int first = a;
            a = b; b = c; c = d; d = e; e = f + step; f = g; g = h / (step | 1); h = first << step;
            i += j * a; j ^= k >>> b; k -= l % (c | 1); l += m; m ^= n; n += o; o -= p; p += d;
            int[] other = left;
            left = step % 7 == 3 ? new int[] {right[0] + e} : right;
            right = other;
        }
        return a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + p + left[0] - right[0];
    }

    static long relations(double a, double b) {
        float x = (float) a, y = (float) b;
        int bits = (a < b ? 1 : 0) | (a <= b ? 2 : 0) | (a > b ? 4 : 0) | (a >= b ? 8 : 0)
                | (a == b ? 16 : 0) | (a != b ? 32 : 0) | (!(x < y) ? 64 : 0) | (!(x >= y) ? 128 : 0)
                | (x == y ? 256 : 0) | (x < y || x > y ? 512 : 0);
        return bits + (int) a + (long) b + (int) x + (long) y + Double.doubleToLongBits(-a / Math.abs(b));
    }

    static long integers(long a, long b) {
        int x = (int) a, y = (int) b;
        long sum = (a << y) + (a >> y) + (x >>> y) + (byte) a + (char) a + (short) b + (b - a) + (5 - x);
        return sum + (b == 0 ? 0 : a / b + a % b) + (y == 0 ? 0 : x / y + x % y) + Long.compare(a, b)
                + Long.numberOfLeadingZeros(a) + Integer.bitCount(x) + Integer.reverseBytes(y);
    }

    static int choose(int key) {
        switch (key) {
            case Integer.MIN_VALUE: return 1;
            case Integer.MIN_VALUE + 1: return 2;
            case Integer.MIN_VALUE + 2: return 3;
            case Integer.MIN_VALUE + 4: return 4;
            case -1: case 0: return 5;
            case 1: return 6;
            case 3: return 7;
            case 4: return 8;
            case 1000: return 9;
            case Integer.MAX_VALUE: return 10;
            default: return 11;
        }
    }

    static final Object[] THINGS = {"", 1, new ArrayList<>(), new String[1], new List<?>[1],
        new int[1], new RandomAccess[1][1], new CharSequence[1], new Object[1], new Error()};

    static long subtypes(Object thing, Object other) {
        int bits = (thing instanceof Comparable ? 1 : 0) | (thing instanceof List[] ? 2 : 0)
                | (thing instanceof Object[] ? 4 : 0) | (thing instanceof Number ? 8 : 0)
                | (thing instanceof ByteChannel ? 16 : 0) | (thing instanceof CharSequence[] ? 32 : 0);
        try {
            ((Object[]) thing)[0] = other;
            return bits;
        } catch (ClassCastException | ArrayStoreException e) {
            return bits + 100L * e.getClass().getName().length();
        }
    }

    static final ResultSet[] RESULTS = new ResultSet[3];

    static long interfaces(ResultSet set) {
        try {
            return set.getInt(1) + set.getInt("") + set.getRow() + set.getType() + set.getFetchSize()
                    + set.getConcurrency() + set.getHoldability() + set.findColumn("");
        } catch (java.sql.SQLException e) {
            throw new AssertionError(e);
        }
    }

    Object reference;
    long number;
    static final VarHandle REFERENCE, NUMBER;
    static final MutableCallSite SITE = new MutableCallSite(MethodType.methodType(int.class));
    static final MethodHandle TARGET = SITE.dynamicInvoker();

    static {
        try {
            REFERENCE = MethodHandles.lookup().findVarHandle(Corners.class, "reference", Object.class);
            NUMBER = MethodHandles.lookup().findVarHandle(Corners.class, "number", long.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    long atomics(int i) {
        Object old = reference;
        boolean swapped = REFERENCE.compareAndSet(this, i % 3 == 0 ? null : old, new int[] {i});
        Object seen = REFERENCE.compareAndExchange(this, old, new int[] {-i});
        return (swapped ? 1 : 0) + ((int[]) seen)[0] + (long) NUMBER.getAndAdd(this, (long) i)
                + (long) NUMBER.getAndSet(this, number ^ 5);
    }

    static long callSite(int i) {
        if (i % 500 == 0) {
            SITE.setTarget(MethodHandles.constant(int.class, i));
        }
        try {
            return (int) TARGET.invokeExact();
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    static long nest(Object[] locks, int depth) {
        synchronized (locks[depth / 2 % locks.length]) {
            if (depth == 0) {
                locks[0].notify();
                return Thread.holdsLock(locks[locks.length - 1]) ? 1 : 2;
            }
            return nest(locks, depth - 1) * 3;
        }
    }

    static long thrower(int depth, int[] array) {
        try {
            return depth == 0 ? array[array.length - 2] : thrower(depth - 1, array) + 1;
        } catch (NullPointerException e) {
            if (depth % 3 != 2) {
                throw e;
            }
            return -depth;
        }
    }

    static long exceptions(int i) {
        try {
            return thrower(i % 5, i > 2000 && i % 4 == 0 ? null : new int[i > 1000 ? i % 3 : 2]);
        } catch (RuntimeException e) {
            return e.getClass().getName().length() + 100L * e.getStackTrace()[0].getLineNumber();
        }
    }

    public static void main(String[] args) {
        Class<?>[] extras = {Runnable.class, Cloneable.class, RandomAccess.class};
        for (int i = 0; i < RESULTS.length; i++) {
            int factor = i + 1;
            RESULTS[i] = (ResultSet) Proxy.newProxyInstance(Corners.class.getClassLoader(),
                    new Class<?>[] {ResultSet.class, extras[i]},
                    (proxy, method, arguments) -> factor * method.getName().length());
        }
        Corners shared = new Corners();
        Object[] locks = {new Object(), Object.class, new int[0], "", new Object()};

        report("arguments", i -> spread(i % 4, (byte) i, -i, 0.5, "d", 1.5f, -3, 1L << 40, 'h',
                1, 2, 3, 4, 5, 6, 7, 8, i, new int[] {i}, 9, (short) -i, null));
        report("pressure", Corners::pressure);
        report("relations", i -> relations(DOUBLES[i % 9], DOUBLES[i / 9 % 9]));
        report("integers", i -> integers(LONGS[i % 8], LONGS[i / 8 % 8]));
        report("switches", i -> choose(i % 8 - 2) + 16L * choose(Integer.MAX_VALUE + i % 8) + choose(i));
        report("subtypes", i -> subtypes(THINGS[i % 10], THINGS[i / 10 % 10]));
        report("interfaces", i -> interfaces(RESULTS[i % 3]));
        report("atomics", shared::atomics);
        report("call-sites", Corners::callSite);
        report("locks", i -> nest(locks, i % 24));
        report("exceptions", Corners::exceptions);
    }
}
