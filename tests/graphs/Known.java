import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.*;

/** Builds objects that the tests know. Its arguments are steps to take afterwards. */
public class Known {
    static class Node {
        final int id;
        Node left, right;
        Object extra;

        Node(int id) { this.id = id; }
    }

    static class Link { Link next; }

    static class Last extends Link {}

    static class Élève {}

    static Node root;
    static Map<String, Object> map = new HashMap<>();
    static Object[] texts = {"a\"b {c|d} <b>&amp;</b> \\N\\", "é 日本 😀 \0\ud800\uffff\n", new Élève()};
    static Link list;
    static List<byte[]> hoard = new ArrayList<>();

    static void build() {
        root = new Node(1);
        root.left = new Node(2);
        root.right = new Node(3);
        root.left.right = root.right;
        root.right.left = root;
        root.left.extra = new Node[] {null, new Node(4)};
        root.right.extra = new WeakReference<>(root.left);
        map.put("key", new Node(5));
    }

    static void step(String step) throws Exception {
        switch (step) {
            case "gc" -> System.gc();
            case "cut" -> root.left.extra = null;
            case "fresh" -> root.extra = new Node(6);
            case "list" -> {
                list = new Last();
                for (int i = 1; i < 1_000_000; i++) {
                    Link link = new Link();
                    link.next = list;
                    list = link;
                }
            }
            case "churn" -> {
                for (int i = 0; i < 400; i++) map.put("churn", new byte[50_000]);
            }
            case "twice" -> {
                byte[] bytes = Known.class.getResourceAsStream("Known.class").readAllBytes();
                new ClassLoader() {{
                    defineClass(null, bytes, 0, bytes.length);
                    try {
                        defineClass(null, bytes, 0, bytes.length);
                    } catch (LinkageError expected) {
                        map.put("loader", this);
                    }
                }};
            }
            case "leak" -> {
                while (true) hoard.add(new byte[1 << 20]);
            }
            default -> ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(step, !step.startsWith("all"));
        }
    }

    public static void main(String[] steps) throws Exception {
        build();
        for (String step : steps) step(step);
        System.out.println("done");
    }
}
