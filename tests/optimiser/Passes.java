import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.util.function.IntUnaryOperator;

/** One small method for each optimisation. test_passes.py reads their graphs. */
public class Passes {
    static final class Point {
        int x;
        int y;
        volatile int version;

        Point(int x, int y) {
            this.x = x;
            this.y = y;
        }

        synchronized int sum() {
            return x + y;
        }
    }

    static final int[] TABLE = new int[5];
    static final Point ORIGIN = new Point(0, 0);
    static Point escaped;
    static final MethodHandle TWICE;
    static final VarHandle X;

    static {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            TWICE = lookup.findStatic(Passes.class, "twice", MethodType.methodType(int.class, int.class));
            X = lookup.findVarHandle(Point.class, "x", int.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static int twice(int x) {
        return x + x;
    }

    static int inlining(int x) {
        return twice(x);
    }

    static int intrinsics(int x) {
        return Float.floatToRawIntBits(x);
    }

    static int speculation(Point p) {
        return p.x;
    }

    static int folding(int x) {
        return x / TABLE.length;
    }

    static int numbering(int x, int y) {
        return x * y ^ y * x + 1;
    }

    static int conditions(int[] array, int i) {
        return i >= 0 && i < array.length ? array[i] : 0;
    }

    static int loads(Point p, int x) {
        p.x = x;
        p.y = 1;
        return p.x;
    }

    static int volatileLoads(Point p) {
        return p.x + p.version + p.x + p.version;
    }

    static int escape(int x) {
        return new Point(x, 1).sum();
    }

    static long boxes(int x, Point p) {
        Integer small = x;
        Long large = 1000L * x;
        return p.x + small + large;
    }

    static int rareEscape(int x) {
        Point p = new Point(x, 1);
        if (x % 16 == 0) {
            escaped = p;
            return 0;
        }
        return p.x;
    }

    static long boxedSum(int n) {
        Double sum = 0.0;
        for (int i = 0; i < n; i++) {
            sum += i;
        }
        return sum.longValue();
    }

    static Point orOrigin(int x) {
        return x % 3 == 0 ? ORIGIN : new Point(x, 1);
    }

    static int splitting(int x) {
        return orOrigin(x).x;
    }

    static int peeling(Point p, int n) {
        for (int i = 0; i < n; i++) {
            p = new Point(p.y, p.x + p.y);
        }
        return p.x;
    }

    static int counting(Point p, int n) {
        for (int i = 0; i < n; i++) {
            p.y = p.y * 3 + i;
        }
        return n;
    }

    static int unswitching(boolean adds, int n) {
        int total = 1;
        for (int i = 0; i < n; i++) {
            total = adds ? total * total + i : total / 3 - i;
        }
        return total;
    }

    static long tally(int n) {
        long total = 7;
        for (int i = -3; i < n % 64; i += 2) {
            total += n;
        }
        return total;
    }

    static int neighbours(int n) {
        int total = 0;
        for (int dy = -1; dy <= 1; dy++) {
            for (int dx = 4; dx > -2; dx -= 2) {
                total = total * n + (dx ^ dy);
            }
        }
        return total;
    }

    static int untilEqual(int[] values, int start) {
        int total = 0;
        for (int i = start; i != values.length; i++) {
            total = total * 3 + values[i];
        }
        return total;
    }

    static final class Pair {
        final Point first;

        Pair(Point first) {
            this.first = first;
        }
    }

    static Pair lateAllocation(int x) {
        return new Pair(new Point(x, x));
    }

    static int coarsening(Point p, Point q) {
        return p.sum() + q.x + p.sum();
    }

    static int hoisting(Point p, int n) {
        int sum = 0;
        for (int i = 0; i < n; i++) {
            sum += p.x * p.y ^ i;
        }
        return sum;
    }

    static int ranges(int[] array, int n) {
        int sum = 0;
        for (int i = 1; i < n; i++) {
            sum += array[i - 1] + array[2 * i];
        }
        return sum;
    }

    static int vectors(int[] array) {
        int sum = 0;
        for (int element : array) {
            sum += element * element;
        }
        return sum;
    }

    static long longCounter(int[] array, long n) {
        long sum = 0;
        for (long i = 0; i < n; i++) {
            sum += array[(int) i] * i;
        }
        return sum;
    }

    static int bytes(byte[] b, int i) {
        int n = b[i] << 24 | (b[i + 1] & 255) << 16 | (b[i + 2] & 255) << 8 | b[i + 3] & 255;
        n = n * 31 + 7;
        b[i + 4] = (byte) n;
        b[i + 5] = (byte) (n >> 8);
        b[i + 6] = (byte) (n >> 16);
        b[i + 7] = (byte) (n >> 24);
        return n;
    }

    static int pickedLanes(byte[] pixels, byte[] table, byte[] reds) {
        int count = 0;
        for (int i = 0; i + 2 < pixels.length && pixels[i + 1] != 77; i += 3) {
            reds[count++] = table[pixels[i] & 255];
        }
        return count + reds[count / 2];
    }

    static int polls(int x) {
        for (int i = 0; i < 20; i++) {
            x = x * 31 + i;
        }
        return x;
    }

    static int choice(int x) {
        int y = (x & 1) == 0 ? x + 3 : x - 5;
        return y * y;
    }

    static int handles(Point p, int x) throws Throwable {
        IntUnaryOperator add = y -> x + y;
        return add.applyAsInt((int) TWICE.invokeExact((int) X.getAcquire(p)));
    }

    public static void main(String[] args) throws Throwable {
        Point p = new Point(1, 2);
        int[] array = new int[40];
        java.util.Arrays.setAll(array, i -> i * i);
        byte[] pixels = new byte[600], noise = new byte[30];
        for (int i = 0; i < pixels.length; i++) {
            pixels[i] = (byte) (i * i % 70);
        }
        long sum = 0;
        for (int i = 0; i < 1000; i++) {
            sum += inlining(i) + intrinsics(i) + speculation(p) + folding(i) + numbering(i, 7)
                + conditions(array, i % 50 - 5) + loads(p, i) + volatileLoads(p) + escape(i)
                + hoisting(p, 20) + ranges(array, 20) + polls(i) + choice(i) + handles(p, i)
                + boxes(i, p) + vectors(array) + rareEscape(i) + boxedSum(20) + splitting(i)
                + coarsening(p, ORIGIN) + peeling(p, 20) + counting(p, 20)
                + unswitching(i % 2 == 0, 20) + lateAllocation(i).first.x + tally(i % 40 - 9)
                + neighbours(i) + untilEqual(new int[30], i % 3)
                + longCounter(array, 30) + bytes(noise, i % 20)
                + pickedLanes(pixels, pixels, new byte[200]);
        }
        System.out.println(sum);
    }
}
