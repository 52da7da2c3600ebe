import java.util.function.IntUnaryOperator;

/** A little of everything that a class file can hold, for damaging. */
public class Sample extends java.util.AbstractList<String> implements Cloneable {
    static final long LIMIT = 1L << 40;
    static final String WORD = "agar";
    static double total;
    private final int size;
    long[] counts = new long[2];

    record Point(int x, double y) implements Shape {
    }

    interface Shape {
        default int sides() {
            return helper() + 1;
        }

        private int helper() {
            return 2;
        }
    }

    Sample(int size) {
        this.size = size > 0 ? size : modCount;
    }

    @Override
    public String get(int index) {
        return WORD;
    }

    @Override
    public int size() {
        return size;
    }

    static long arithmetic(int n) {
        long sum = LIMIT;
        float scale = n / 2f;
        for (int i = 0; i < n; i++) {
            sum += i * (long) scale;
            total = sum / 3.0;
        }
        return sum;
    }

    static Object arrays(int n) {
        int[][] grid = new int[n][2];
        byte[] bytes = {1, 2};
        Sample sample = new Sample(n > 1 ? n : 1);
        sample.counts[1] += grid[0][1]++ + bytes[0];
        return new Object[] {grid, sample.counts.clone(), sample.get(0)};
    }

    static int switches(int n) {
        switch (n) {
            case 1: case 2: n++;
            case 3: n *= 1000;
            default:
        }
        return switch (n) {
            case -5 -> 1;
            case 3000 -> 2;
            default -> n;
        };
    }

    static Object handlers(int n) throws CloneNotSupportedException {
        Object value = n;
        try {
            synchronized (value) {
                return value instanceof String text ? text.length() : (Number) new Sample(n).clone();
            }
        } catch (ClassCastException | ArithmeticException failure) {
            return failure;
        } finally {
            total++;
        }
    }

    static String dynamic(int n) {
        IntUnaryOperator add = m -> m + n;
        return Sample.class + WORD + add.applyAsInt(2);
    }
}
