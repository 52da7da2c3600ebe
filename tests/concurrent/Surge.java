import java.util.ArrayList;
import java.util.List;

/**
 * Teaches the collector that little survives, and then keeps everything for a while.
 *
 * <p>Arguments: the megabytes to keep at the peak, if they fit, and the bytes in each array.
 */
public class Surge {
    static Object garbage;

    public static void main(String[] arguments) {
        long peak = Long.parseLong(arguments[0]) << 20;
        int size = Integer.parseInt(arguments[1]);
        for (int wave = 0; wave < 3; wave++) {
            for (int i = 0; i < 100_000; i++) {
                garbage = new byte[2000];
            }
            List<byte[]> kept = new ArrayList<>();
            try {
                for (int i = 0; i < peak / size; i++) {
                    kept.add(new byte[size]);
                    kept.get(i)[size - 1] = (byte) i;
                }
            } catch (OutOfMemoryError e) {
                kept = null;
                continue;
            }
            for (int i = 0; i < kept.size(); i++) {
                if (kept.get(i)[size - 1] != (byte) i) {
                    throw new AssertionError("array " + i + " changed");
                }
            }
        }
        System.out.println("intact");
    }
}
