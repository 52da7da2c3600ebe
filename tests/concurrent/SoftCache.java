import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;

/**
 * Keeps a long list that only a soft reference holds, with a weak reference to each next node.
 *
 * <p>Argument: the length of the list.
 */
public class SoftCache {
    static final class Node {
        WeakReference<Node> second;
        Node next;
    }

    static Object garbage;

    static Node build(int length) {
        Node head = new Node();
        for (int i = 1; i < length; i++) {
            Node node = new Node();
            node.next = head;
            node.second = new WeakReference<>(head.next);
            head = node;
        }
        return head;
    }

    public static void main(String[] arguments) {
        int length = Integer.parseInt(arguments[0]);
        SoftReference<Node> cache = new SoftReference<>(build(length));
        for (int i = 0; i < 200_000; i++) {
            garbage = new byte[1000];
        }
        for (Node node = cache.get(); node.next != null; node = node.next, length--) {
            if (node.second.get() != node.next.next) {
                throw new AssertionError("a weak reference was cleared");
            }
        }
        System.out.println(length == 1 ? "intact" : "the list has shrunk");
    }
}
