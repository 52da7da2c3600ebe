import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Holds COUNT things of one KIND, and then collects several times while a thread keeps running.
 * With -Dyoung=true it makes garbage instead of calling System.gc().
 */
public class Holding {
    static final int COLLECTIONS = 7;
    static final List<Object> held = new ArrayList<>();
    static volatile Object litter;

    /** The frames keep the only references to their objects. */
    static int descend(int depth, Runnable atTop) {
        int[] own = {depth};
        litter = own;
        if (depth > 0) {
            return descend(depth - 1, atTop) + own[0];
        }
        atTop.run();
        return 0;
    }

    static void start(int depth, Runnable atTop) {
        Thread thread = new Thread(null, () -> descend(depth, atTop), "holder", 200L * depth);
        thread.setDaemon(true);
        thread.start();
    }

    static void sleep() {
        for (;;) {
            LockSupport.park();
        }
    }

    static void work() {
        for (;;) {
            litter = new long[100];
            LockSupport.parkNanos(200_000);
        }
    }

    static Object make(String kind, int number) throws InterruptedException {
        Object object = new Object();
        switch (kind) {
            case "threads" -> start(100, Holding::sleep);
            case "weak-references" -> object = new WeakReference<>(object);
            case "interned-strings" -> object = ("text " + number).intern();
            case "classes" -> object = Proxy.newProxyInstance(new ClassLoader() { },
                    new Class<?>[] {Runnable.class}, (proxy, method, arguments) -> null);
            case "monitors" -> inflate(object, 20);
            case "megabytes" -> {
                Object[] cells = new Object[1024];
                for (int i = 0; i < cells.length; i++) {
                    cells[i] = new byte[1000];
                }
                object = cells;
            }
            default -> throw new IllegalArgumentException(kind);
        }
        return object;
    }

    /** So many holds overflow a lock stack. */
    static void inflate(Object object, int holds) {
        synchronized (object) {
            if (holds > 0) {
                inflate(object, holds - 1);
            }
        }
    }

    public static void main(String[] args) throws InterruptedException {
        String kind = args[0];
        int count = Integer.parseInt(args[1]);
        boolean isRenewed = List.of("weak-references", "interned-strings", "monitors").contains(kind);

        start(kind.equals("frames") ? count : 0, Holding::work);
        for (int round = 0; round < COLLECTIONS; round++) {
            if (isRenewed) {
                held.clear();
            }
            while (held.size() < count && !kind.equals("frames")) {
                held.add(make(kind, round * count + held.size()));
            }
            for (int i = 0; i < 20_000; i++) {
                litter = new long[100];
            }
            Thread.sleep(100);
            System.out.println("collecting");
            if (Boolean.getBoolean("young")) {
                for (int i = 0; i < 400_000; i++) {
                    litter = new long[100];
                }
            } else {
                System.gc();
            }
            System.out.println("collected");
        }
    }
}
