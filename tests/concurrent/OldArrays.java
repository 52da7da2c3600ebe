/** Stores new objects into one region after another of a large old array, and checks them. */
public class OldArrays {
    static Object garbage;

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
        System.out.println("intact");
    }
}
