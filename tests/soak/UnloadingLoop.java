import java.io.InputStream;
import java.util.function.IntUnaryOperator;

/**
 * Defines, runs and drops one class after another, never asking for a collection.
 *
 * <p>Takes a size, which it ignores, and a number of iterations, as the workloads do.
 */
public class UnloadingLoop {
    public static class Guest implements IntUnaryOperator {
        static final int[] TABLE = new int[64];

        @Override
        public int applyAsInt(int value) {
            return TABLE[value & 63] += value;
        }
    }

    static final class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    public static void main(String[] arguments) throws Exception {
        byte[] bytes;
        try (InputStream in = UnloadingLoop.class.getResourceAsStream("UnloadingLoop$Guest.class")) {
            bytes = in.readAllBytes();
        }
        // Each guest lives long enough to grow old, so that only a marking can unload it.
        IntUnaryOperator[] guests = new IntUnaryOperator[2000];
        for (int iteration = 0; iteration < Integer.parseInt(arguments[1]); iteration++) {
            for (int i = 0; i < guests.length; i++) {
                guests[i] = (IntUnaryOperator) new Loader().define(bytes).getConstructor().newInstance();
                guests[i].applyAsInt(i);
            }
            for (int i = 0; i < guests.length; i++) {
                if (guests[i].applyAsInt(i) != 2 * i) {
                    throw new AssertionError("guest " + i + " lost its statics");
                }
            }
            System.err.println("iteration " + iteration);
        }
    }
}
