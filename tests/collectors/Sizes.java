/** For each length, keeps three quarters of the heap in such arrays, with garbage between them. */
public class Sizes {
    static volatile Object sink;

    static void keep(int length) {
        byte[][] kept = new byte[(int) (Runtime.getRuntime().maxMemory() * 3 / 4 / length)][];
        for (int i = 0; i < kept.length; i++) {
            kept[i] = new byte[length];
            kept[i][0] = kept[i][length - 1] = (byte) i;
            sink = new byte[length];
        }
        for (int i = 0; i < kept.length; i++)
            if (kept[i][0] != (byte) i || kept[i][length - 1] != (byte) i)
                throw new AssertionError("an array of " + length + " bytes was overwritten");
    }

    public static void main(String[] args) {
        for (String length : args)
            keep(Integer.parseInt(length));
    }
}
