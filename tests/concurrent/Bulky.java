/** Keeps loading references to large arrays while cycles move them. */
public class Bulky {
    static final long[][] arrays = new long[12][];
    static volatile boolean isDone;
    static volatile long[] seen;

    public static void main(String[] args) {
        for (int i = 0; i < arrays.length; i++) {
            arrays[i] = new long[1 << 20];
        }
        new Thread(() -> {
            for (int i = 0; !isDone; i++) {
                seen = arrays[Math.floorMod(-i, arrays.length)];
            }
        }).start();
        for (int i = 0; i < 5; i++) {
            System.gc();
        }
        isDone = true;
        System.out.println("intact");
    }
}
