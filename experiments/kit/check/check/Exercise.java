package check;

import java.lang.ref.WeakReference;
import java.util.Random;

/**
 * Rewires a graph of objects on several threads, and compares it with a model that holds only
 * numbers. The argument is a seed.
 */
public final class Exercise extends Thread {
    private static final int THREADS = 3;
    private static final int SLOTS = 2000;
    private static final int STEPS = 150_000;

    private static final class Node {
        final int id;
        final int hash = System.identityHashCode(this);
        final long[] payload;
        Node next;
        int nextId = -1;

        Node(int id, int length) {
            this.id = id;
            payload = new long[length];
            for (int i = 0; i < length; i++) {
                require(payload[i] == 0, "a new array is not zeroed");
                payload[i] = (long) id * i;
            }
        }

        void check(int expectedId) {
            require(id == expectedId, "a reference leads to the wrong object");
            require(hash == System.identityHashCode(this), "an identity hash has changed");
            require(next == null ? nextId < 0 : next.id == nextId, "the field Node.next is stale");
            for (int i = 0; i < payload.length; i++) {
                require(payload[i] == (long) id * i, "an array's contents have changed");
            }
        }
    }

    private static volatile Node shared;

    private final Random random;
    private final Node[] nodes = new Node[SLOTS];
    private final int[] ids = new int[SLOTS];
    private final Accesses accesses = new Accesses(1000);

    private Exercise(long seed) {
        random = new Random(seed);
    }

    static void require(boolean condition, String problem) {
        if (!condition) {
            new AssertionError(problem).printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }

    /** petri check takes a long silence for a hang. */
    static void showProgress(int step) {
        if (step % 1000 == 0) {
            System.out.write('\n');
        }
    }

    private void replace(int slot, int id) {
        nodes[slot] = new Node(id, random.nextInt(500) == 0 ? 20_000 : random.nextInt(12));
        ids[slot] = id;
    }

    /** Points an older object at a new one, which only a barrier can tell the collector. */
    private void link(Node from, int id) {
        from.next = new Node(id, 2);
        from.nextId = id;
    }

    private void copyRange(int from, int to) {
        int length = Math.min(8, SLOTS - Math.max(from, to));
        System.arraycopy(nodes, from, nodes, to, length);
        System.arraycopy(ids, from, ids, to, length);
    }

    private void step(int id) {
        int slot = random.nextInt(SLOTS);
        Node node = nodes[slot];
        node.check(ids[slot]);
        switch (random.nextInt(9)) {
            case 0 -> copyRange(slot, random.nextInt(SLOTS));
            case 1, 2 -> link(node, id);
            case 3 -> {
                synchronized (node) {
                    WeakReference<Node> weak = new WeakReference<>(node);
                    shared = new Node(id, 4);
                    require(weak.get() == node, "a weak reference has lost a live object");
                }
                Node latest = shared;
                latest.check(latest.id);
            }
            case 4 -> accesses.tryOne(random, id);
            default -> replace(slot, id);
        }
    }

    @Override
    public void run() {
        for (int slot = 0; slot < SLOTS; slot++) {
            replace(slot, slot);
        }
        for (int id = SLOTS; id < STEPS; id++) {
            step(id);
            showProgress(id);
            if (id % (STEPS / 3) == 0) {
                System.gc();
            }
        }
    }

    /** An exception in any of the threads fails the check. */
    static void runAll(Thread[] threads) throws InterruptedException {
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        for (Thread thread : threads) {
            thread.start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Exercise[] threads = new Exercise[THREADS];
        for (int i = 0; i < THREADS; i++) {
            threads[i] = new Exercise(Long.parseLong(args[0]) * THREADS + i);
        }
        runAll(threads);
    }
}
