import java.util.Random;

/**
 * Objects of three lifetimes: most die at once, some wait in a cache until they are replaced, and a
 * few last for the whole run. The argument is how many megabytes to allocate.
 */
public final class Lifetimes {
    private static final int MEAN_SIZE = 256;
    private static volatile Object passing;

    public static void main(String[] args) {
        long count = (args.length > 0 ? Long.parseLong(args[0]) : 400) * (1 << 20) / MEAN_SIZE;
        Random random = new Random(1);
        byte[][] lasting = new byte[12_000][];
        byte[][] cache = new byte[24_000][];

        for (int i = 0; i < lasting.length; i++) {
            lasting[i] = make(random);
        }
        for (long i = 0; i < count; i++) {
            if (i % 5 == 0) {
                cache[random.nextInt(cache.length)] = make(random);
            } else {
                passing = make(random);
            }
        }
        System.out.println("kept " + kilobytes(lasting) + " KB, cached " + kilobytes(cache) + " KB");
    }

    private static byte[] make(Random random) {
        return new byte[random.nextInt(2 * (MEAN_SIZE - 16))];
    }

    private static long kilobytes(byte[][] arrays) {
        long bytes = 0;
        for (byte[] array : arrays) {
            bytes += array == null ? 0 : array.length;
        }
        return bytes / 1024;
    }
}
