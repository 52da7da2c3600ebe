/** Keeps a ring of arrays, so that old regions fill with garbage, and one humongous array. */
public class Ageing {
    static final Object[] ring = new Object[6000];
    static Object humongous = new byte[3 << 20];
    static Object garbage;

    public static void main(String[] arguments) {
        java.util.Random random = new java.util.Random(1);
        for (int i = 0; i < 200_000; i++) {
            garbage = new byte[1000];
            if (i % 12 == 0) ring[random.nextInt(ring.length)] = garbage;
        }
        System.gc();
    }
}
