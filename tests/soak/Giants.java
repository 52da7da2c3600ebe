import java.util.Arrays;

/** Arrays whose elements lie more than 2 GB and 4 GB from their start, across collections. */
public class Giants {
    static final int STRIDE = 1_000_003;

    static void check(boolean condition) {
        if (!condition) throw new AssertionError();
    }

    static void useLongs() {
        long[] longs = new long[600_000_000];
        for (int i = 0; i < longs.length; i += 1021) longs[i] = i;
        System.arraycopy(longs, 0, longs, 1, longs.length - 1);
        System.gc();
        for (int i = 0; i < longs.length - 1; i += 1021) check(longs[i + 1] == i);
        Arrays.fill(longs, 5, longs.length, 7);
        check(longs[longs.length - 1] == 7 && Arrays.mismatch(longs, 5, longs.length - 1, longs, 6, longs.length) < 0);
    }

    static void useReferences() {
        Object[] objects = new Object[1_100_000_000];
        for (int round = 0; round < 3; round++) {
            for (int i = objects.length - 2; i >= 0; i -= STRIDE) objects[i] = new int[] {i, round};
            System.arraycopy(objects, objects.length - 2, objects, objects.length - 1, 1);
            if (round == 1) System.gc();
            for (int i = 0; i < 1500; i++) objects[1] = new byte[200_000];
            for (int i = objects.length - 2; i >= 0; i -= STRIDE) {
                check(Arrays.equals((int[]) objects[i], new int[] {i, round}));
            }
            check(objects[objects.length - 1] == objects[objects.length - 2]);
        }
    }

    static void useBytes() {
        byte[] bytes = new byte[Integer.MAX_VALUE - 8];
        bytes[bytes.length - 1] = 1;
        byte[] copy = bytes.clone();
        System.gc();
        check(Arrays.equals(bytes, copy) && copy[copy.length - 1] == 1);
    }

    public static void main(String[] arguments) {
        useLongs();
        useReferences();
        useBytes();
        System.out.println("intact");
    }
}
