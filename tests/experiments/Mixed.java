/** Causes young, concurrent and full collections in a heap of 64 MB. It compiles for Java 8. */
public class Mixed {
    static byte[][] kept = new byte[28_000][];

    public static void main(String[] args) {
        for (int i = 0; i < 200_000; i++) {
            kept[i % kept.length] = new byte[1000];
        }
        System.gc();
    }
}
