import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Map;

/** Builds COUNT objects, dumps the heap into FILE, and prints the milliseconds that the dump took. */
public class Dumping {
    static final int OBJECTS_PER_ENTRY = 4;
    static final Map<Integer, Item> ITEMS = new HashMap<>();

    record Item(int[] values, Item earlier) { }

    public static void main(String[] arguments) throws Exception {
        HotSpotDiagnosticMXBean bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        for (int i = 0; i < Integer.parseInt(arguments[0]) / OBJECTS_PER_ENTRY; i++) {
            ITEMS.put(i, new Item(new int[] {i}, ITEMS.get(i / 2)));
        }

        long start = System.nanoTime();
        bean.dumpHeap(arguments[1], true);
        System.out.println((System.nanoTime() - start) / 1e6);
    }
}
