/** Programs whose bytes can be counted by hand. */
public class Accounts {
    static final class Node {
        Node next;
    }

    static Node list;

    /** Every object outlives a young generation of 2 MB, so each is promoted exactly once. */
    static void promote() {
        long[][] brief = new long[50_000][];
        long[][] lasting = new long[15_000][];

        System.out.println("what printing needs is loaded");
        System.gc();
        System.out.println("mark");
        for (int i = 0; i < 1_000_000; i++) {
            if (i % 10 == 0)
                lasting[i / 10 % lasting.length] = new long[14];
            brief[i % brief.length] = new long[14];
        }
        System.gc();
        System.out.println("mark");
        java.lang.ref.Reference.reachabilityFence(brief);
        java.lang.ref.Reference.reachabilityFence(lasting);
    }

    /** Prints how many objects of 16 bytes fit. */
    static void fill() {
        int count = 0;
        try {
            for (;; count++) {
                Node node = new Node();
                node.next = list;
                list = node;
            }
        } catch (OutOfMemoryError full) {
            list = null;
        }
        System.out.println(count);
    }

    public static void main(String[] arguments) {
        if (arguments[0].equals("fill"))
            fill();
        else
            promote();
    }
}
