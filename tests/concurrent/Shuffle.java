import java.lang.ref.WeakReference;
import java.util.Random;

/**
 * Moves old objects about under a concurrent marker, and checks that none is lost.
 *
 * <p>Arguments: the kilobytes to keep alive, and the rounds to run. Each round prints a line.
 */
public class Shuffle {
    static final class Item {
        final int id;
        final int[] payload = new int[16];

        Item(int id) {
            this.id = id;
            payload[15] = ~id;
        }
    }

    static final class Holder {
        Item item;
        WeakReference<Item> weak;
    }

    static final int BYTES_PER_HOLDER = 128;
    static final int STEPS_PER_ROUND = 500;
    static Object garbage;

    public static void main(String[] arguments) {
        Holder[] holders = new Holder[Integer.parseInt(arguments[0]) * 1024 / BYTES_PER_HOLDER];
        int[] ids = new int[holders.length];
        Random random = new Random(1);
        for (int i = 0; i < holders.length; i++) {
            holders[i] = new Holder();
            holders[i].item = new Item(ids[i] = i);
        }
        for (int round = Integer.parseInt(arguments[1]); round > 0; round--) {
            for (int step = 0; step < STEPS_PER_ROUND; step++) {
                int a = random.nextInt(holders.length);
                int b = random.nextInt(holders.length);
                swap(holders, ids, a, b);
                if (step % 4 == 0) {
                    replace(holders[a], ids, a, random.nextInt());
                } else if (step % 4 == 1) {
                    revive(holders[a], holders[b], ids, b);
                }
                garbage = new byte[100];
            }
            System.out.println("round");
        }
        for (int i = 0; i < holders.length; i++) {
            Item item = holders[i].item;
            if (item.id != ids[i] || item.payload[15] != ~ids[i]) {
                throw new AssertionError("holder " + i + " lost its item");
            }
        }
        System.out.println("intact");
    }

    /** Often takes an item from a holder not yet scanned to one that has been. */
    static void swap(Holder[] holders, int[] ids, int a, int b) {
        Item item = holders[a].item;
        holders[a].item = holders[b].item;
        holders[b].item = item;
        int id = ids[a];
        ids[a] = ids[b];
        ids[b] = id;
    }

    /** Leaves the old item only weakly reachable. */
    static void replace(Holder holder, int[] ids, int index, int id) {
        holder.weak = new WeakReference<>(holder.item);
        holder.item = new Item(ids[index] = id);
    }

    /** Makes strong an item that the marker may have had no strong path to. */
    static void revive(Holder from, Holder to, int[] ids, int index) {
        Item item = from.weak != null ? from.weak.get() : null;
        if (item != null) {
            to.item = item;
            ids[index] = item.id;
        }
    }
}
