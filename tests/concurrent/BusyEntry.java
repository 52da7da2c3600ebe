import java.lang.ref.WeakReference;

/** Like an entry of a WeakHashMap whose value is replaced all the time, so that its card is dirty. */
public class BusyEntry extends WeakReference<Object> {
    static Object key = new Object();
    volatile Object value;

    BusyEntry() {
        super(key);
    }

    public static void main(String[] arguments) {
        BusyEntry entry = new BusyEntry();
        Thread writer = new Thread(() -> {
            while (true) entry.value = new Object();
        });
        writer.setDaemon(true);
        writer.start();
        System.gc(); // promotes the key, which a young collection would otherwise judge
        key = null;
        System.gc();
        System.out.println(entry.refersTo(null) ? "cleared" : "kept");
    }
}
