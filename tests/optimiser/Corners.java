import java.io.Serializable;

/** Cases in which an optimisation must hold back. The argument names one. */
public class Corners {
    static final Class<?>[] CLASSES = {
        int.class, void.class, Object.class, String.class, Runnable.class, Serializable.class,
        int[].class, Object[].class, Runnable[].class, Number.class, Integer.class,
    };
    static volatile boolean isSpinning;
    static Object kept;

    static int bit(boolean value, int place) { return value ? 1 << place : 0; }

    static int assignable(Class<?> c) {
        return bit(Object.class.isAssignableFrom(c), 0)
            | bit(Object.class.isAssignableFrom(int.class), 1)
            | bit(int.class.isAssignableFrom(c) && Object.class.isAssignableFrom(c), 2)
            | bit(Object[].class.isAssignableFrom(c), 3)
            | bit(Serializable.class.isAssignableFrom(c), 4)
            | bit(c.isAssignableFrom(int.class), 5) | bit(c.isAssignableFrom(Runnable.class), 6)
            | bit(Object.class.isAssignableFrom(Runnable.class), 7);
    }

    static void primitives() {
        int[] answers = new int[CLASSES.length];
        for (int i = 0; i < 5000; i++)
            answers[i % answers.length] = assignable(CLASSES[i % answers.length]);
        System.out.println(java.util.Arrays.toString(answers));
    }

    // Only the test of n shows that the index is in range.
    static int farElement(int n, int rounds) {
        byte[] cells = new byte[(n &= 0xfffffff) + 1];
        int sum = 0;
        kept = cells;
        for (int i = 0; i < rounds; i++)
            if (i % 4 != 0 && n > 1000) sum += cells[1000];
        return sum;
    }

    // The number's place in the cache of boxes is at no valid address.
    static void largeBoxes(int rounds) {
        for (int i = 0; i < rounds; i++) kept = Long.valueOf(1L << 50);
    }

    static final class Wide { long a, b, c, d, e, last; }

    // Only the test of the array shows that the element, which was read before, is a Wide.
    static long throughArray(Object[] array, int rounds) {
        long sum = 0;
        if (array[0] == null) return 0;
        for (int i = 0; i < rounds; i++)
            if (array instanceof Wide[] wides) sum += wides[0].last;
        return sum;
    }

    static void hoisting() {
        Object[][] arrays = {new Wide[] {new Wide()}, {new Object()}};
        for (int i = 0; i < 1000; i++) throughArray(arrays[i & 1], 20);
        kept = Long.valueOf(1);
        for (int i = 0; i < 1000; i++) {
            farElement(i % 8 == 0 ? 0 : 2000, 20);
            largeBoxes(20);
        }
    }

    static int add(int first, int last) {
        int sum = 0;
        for (int i = first; i <= last; i++) sum += i;
        return sum;
    }

    // The counter wraps round, so the loop never ends; but it must still stop for a pause.
    static void endless() throws InterruptedException {
        Thread spinner = new Thread(() -> {
            for (int i = 0; i < 1000; i++) add(0, 100);
            isSpinning = true;
            add(Integer.MAX_VALUE - 100, Integer.MAX_VALUE);
        });
        spinner.setDaemon(true);
        spinner.start();
        while (!isSpinning) Thread.sleep(1);
        for (int i = 0; i < 5; i++) { Thread.sleep(10); System.gc(); }
    }

    static Object[] rows(int n) {
        return new Object[] {new int[3][n], new String[2][2][n], new long[2][n][], new byte[0][n]};
    }

    static void manyRows() {
        long sum = 0;
        for (int i = 0; i < 200_000; i++)
            try {
                Object[] made = rows(i < 1000 || i % 1000 != 0 ? i % 4 : -i);
                ((int[][]) made[0])[i % 3] = null;
                if (i % 100 < 4) sum = sum * 31 + java.util.Arrays.deepToString(made).hashCode();
                kept = made;
            } catch (NegativeArraySizeException e) {
                sum = sum * 31 + e.getMessage().hashCode();
            }
        System.out.println(sum);
    }

    public static void main(String[] arguments) throws InterruptedException {
        switch (arguments[0]) {
            case "primitives" -> primitives();
            case "hoisting" -> hoisting();
            case "rows" -> manyRows();
            default -> endless();
        }
    }
}
