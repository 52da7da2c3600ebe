import java.util.ArrayList;
import java.util.List;

/** Prints how many megabytes of arrays fit a heap over which small objects are scattered. */
public class Room {
    static final class Node {
        Node next;
        long padding;
    }

    static Node kept;

    /** Leaves a few live objects on every page of what was a full heap. */
    static void scatter() {
        try {
            for (;;) {
                Node node = new Node();
                node.next = kept;
                kept = node;
            }
        } catch (OutOfMemoryError full) {
            for (Node node = kept; node != null; node = node.next)
                for (int i = 0; i < 7 && node.next != null; i++)
                    node.next = node.next.next;
        }
    }

    public static void main(String[] arguments) {
        List<byte[]> arrays = new ArrayList<>(1000);
        int count = 0;

        scatter();
        try {
            for (;; count++)
                arrays.add(new byte[(1 << 20) - 64]);
        } catch (OutOfMemoryError full) {
            arrays.clear();
        }
        System.out.println(count);
    }
}
