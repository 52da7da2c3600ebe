import java.lang.ref.WeakReference;

/** Like an entry of a WeakHashMap whose value is replaced all the time, so that its card is dirty. */
public class BusyEntry extends WeakReference<Object> {
    volatile Object value;

    BusyEntry() {
        super(new Object());
    }

    public static void main(String[] arguments) {
        BusyEntry entry = new BusyEntry();
        Thread writer = new Thread(() -> {
            while (true) entry.value = new Object();
        });
        writer.setDaemon(true);
        writer.start();
        System.gc();
        System.out.println(entry.refersTo(null) ? "cleared" : "kept");
    }
}
