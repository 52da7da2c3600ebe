import java.lang.ref.WeakReference;
import java.util.Random;

/** Programs whose allocations, stores and deaths are known. The argument chooses one. */
public class Lives {
    static final class Node {
        Node left, right;
    }

    static final class Kept {}

    static final class Temporary {
        final int value;

        Temporary(int value) {
            this.value = value;
        }
    }

    static final class Tick {}

    static final Node[] roots = new Node[24];
    static final Object[] kept = new Object[5000];
    static volatile Object sink;
    static volatile int turn;

    /** Nodes are on the stack only between two allocations, so the stores tell when they die. */
    static void change(Random random) {
        Node a = roots[random.nextInt(roots.length)], b = roots[random.nextInt(roots.length)];
        switch (random.nextInt(7)) {
            case 0 -> { if (a != null) a.left = b; }
            case 1 -> { if (a != null) a.right = b; }
            case 2 -> roots[random.nextInt(roots.length)] = a == null ? null : a.left;
            case 3 -> System.arraycopy(roots, random.nextInt(20), roots, random.nextInt(20), 3);
            default -> {}
        }
    }

    static void graph(int steps) {
        Random random = new Random(7);
        for (int i = 0; i < steps; i++) {
            change(random);
            change(random);
            roots[random.nextInt(roots.length)] = new Node();
            if (i % 8 == 0) sink = new byte[16_000];
        }
    }

    /** Escape analysis would remove this allocation. */
    static int add(int a, int b) {
        return new Temporary(a).value + b;
    }

    static void count() {
        int sum = 0;
        for (int i = 0; i < 200_000; i++) {
            sum = add(sum, i);
            if (i % 40 == 0) kept[i / 40] = new Kept();
            if (i % 100 == 0) sink = new long[500].clone();
        }
    }

    /** Half die at once, three tenths after about 100 KB, and the rest after about 1 MB. */
    static void rings() {
        Object[] brief = new Object[60], lasting = new Object[400];
        for (int i = 0, b = 0, l = 0; i < 40_000; i++) {
            Object made = new int[124];
            if (i % 10 < 3) brief[b++ % brief.length] = made;
            else if (i % 10 < 5) lasting[l++ % lasting.length] = made;
        }
    }

    static void tick(int count) {
        for (int i = 0; i < count; i++) new Tick();
    }

    static void holdOnStack(int ticks) {
        Kept local = new Kept();
        tick(ticks);
        java.lang.ref.Reference.reachabilityFence(local);
    }

    static WeakReference<Kept> makeWeak() {
        return new WeakReference<>(new Kept());
    }

    static void touch(WeakReference<Kept> weak) {
        if (weak.get() == null) throw new AssertionError();
    }

    static void takeAndHold() {
        Object taken = sink;
        sink = null;
        turn = 1;
        while (turn != 2) Thread.yield();
        java.lang.ref.Reference.reachabilityFence(taken);
    }

    /** Three Kept objects outlive 3, 5 and 7 Ticks. */
    static void ticks() throws InterruptedException {
        holdOnStack(3);
        tick(2);

        WeakReference<Kept> weak = makeWeak();
        tick(5);
        touch(weak);
        tick(2);

        Thread holder = new Thread(Lives::takeAndHold);
        sink = new Kept();
        holder.start();
        while (turn != 1) Thread.yield();
        tick(7);
        turn = 2;
        holder.join();
        tick(2);
    }

    /** With so many threads, several workers share the roots. */
    static void crowd() {
        for (int i = 0; i < 40; i++) {
            Thread thread = new Thread(() -> {
                for (;;) {
                    java.util.concurrent.locks.LockSupport.park();
                }
            });
            thread.setDaemon(true);
            thread.start();
        }
        count();
        System.gc();
    }

    public static void main(String[] arguments) throws InterruptedException {
        switch (arguments[0]) {
            case "graph" -> graph(Integer.parseInt(arguments[1]));
            case "count" -> count();
            case "crowd" -> crowd();
            case "rings" -> rings();
            default -> ticks();
        }
    }
}
