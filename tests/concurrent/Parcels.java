import java.util.Arrays;
import java.util.Random;

/**
 * Replaces arrays of many sizes at random, and checks each as it goes. The arguments say how many
 * are kept, how many in a hundred are large, and whether each lies in a ring.
 */
public class Parcels {
    static Object[] wrap(int number, int length, boolean ring) {
        Object[] parcel = new Object[length];
        Arrays.fill(parcel, length - 4, length, number);
        parcel[0] = ring ? parcel : null;
        return parcel;
    }

    public static void main(String[] arguments) {
        Object[][] kept = new Object[Integer.parseInt(arguments[0])][];
        int large = Integer.parseInt(arguments[1]);
        boolean ring = Boolean.parseBoolean(arguments[2]);
        Random random = new Random(1);

        for (int round = 0; round < 20 * kept.length + 4000; round++) {
            int i = random.nextInt(kept.length);
            if (kept[i] != null && !kept[i][kept[i].length - 1].equals(i)) {
                throw new AssertionError("parcel " + i + " has changed");
            }
            int longest = random.nextInt(100) >= large ? 250 : random.nextInt(8) > 0 ? 4000 : 30000;
            kept[i] = wrap(i, 5 + random.nextInt(longest), ring);
        }
        System.out.println("intact");
    }
}
