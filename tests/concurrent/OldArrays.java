/** Stores new objects into one region after another of a large old array, and checks them. */
public class OldArrays {
    static Object garbage;

    /** Copies young objects into an old array, at each alignment and with each length. */
    static void shift(Integer[] old) {
        System.gc();
        for (int first = 0; first < 140; first++) {
            Integer[] young = new Integer[1 + first * 7 % 150];
            java.util.Arrays.setAll(young, i -> 5000 + i);
            System.arraycopy(young, 0, old, first, young.length);
            for (int j = 0; j < 500; j++) {
                garbage = new byte[1000];
            }
            for (int i = 0; i < young.length; i++) {
                if (old[first + i] != 5000 + i) {
                    throw new AssertionError("element " + (first + i) + " changed");
                }
            }
        }
    }

    public static void main(String[] arguments) {
        Integer[] table = new Integer[2_000_000];
        System.gc();
        for (int i = 0; i < table.length - 1; i += 33_333) {
            table[i] = 1000 + i;
            System.arraycopy(new Integer[] {2000 + i}, 0, table, table.length - 2 - i, 1);
            for (int j = 0; j < 500; j++) {
                garbage = new byte[1000];
            }
        }
        for (int i = 0; i < table.length - 1; i += 33_333) {
            if (table[i] != 1000 + i || table[table.length - 2 - i] != 2000 + i) {
                throw new AssertionError("element " + i + " or its mirror image changed");
            }
        }
        shift(new Integer[300]);
        System.out.println("intact");
    }
}
