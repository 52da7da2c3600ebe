import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;

/** Prints the nanoseconds that each operation on virtual threads takes; see compare.py. */
public class Switching {
    interface Operation {
        void repeat(int count) throws Exception;
    }

    interface Body {
        void run() throws Exception;
    }

    static final Map<String, Operation> OPERATIONS = new LinkedHashMap<>();

    static {
        OPERATIONS.put("start", Switching::start);
        OPERATIONS.put("start-and-join", count -> together(1, () -> {
            for (int i = 0; i < count; i++) {
                Thread.startVirtualThread(() -> {}).join();
            }
        }));
        OPERATIONS.put("yield", count -> together(4, () -> descend(0, () -> yields(count / 4, 0))));
        OPERATIONS.put("yield-100-deep", count -> together(4, () -> descend(100, () -> yields(count / 4, 0))));
        OPERATIONS.put("yield-after-20-calls", count -> together(4, () -> yields(count / 4, 20)));
        OPERATIONS.put("yield-in-monitor", count -> together(4, () -> {
            synchronized (Thread.currentThread()) {
                yields(count / 4, 0);
            }
        }));
        OPERATIONS.put("park-and-unpark", Switching::passTurns);
        OPERATIONS.put("park-many-and-wake", Switching::parkMany);
        OPERATIONS.put("queue-hand-over", Switching::handOver);
        OPERATIONS.put("wait-and-notify", Switching::notifyInTurn);
    }

    public static void main(String[] patterns) throws Exception {
        for (String name : OPERATIONS.keySet()) {
            if (patterns.length == 0 || Arrays.stream(patterns).anyMatch(name::matches)) {
                System.out.println(name + " " + measure(OPERATIONS.get(name)));
            }
        }
    }

    /** The median of the later half of a second and a half of rounds. */
    static double measure(Operation operation) throws Exception {
        int count = 20_000;
        List<Long> times = new ArrayList<>();
        for (long end = System.nanoTime() + 1_500_000_000L; System.nanoTime() < end;) {
            long start = System.nanoTime();
            operation.repeat(count);
            times.add(System.nanoTime() - start);
        }
        List<Long> later = times.stream().skip(times.size() / 2).sorted().toList();
        return (double) later.get(later.size() / 2) / count;
    }

    static void together(int count, Body body) throws Exception {
        try (ExecutorService pool = Executors.newVirtualThreadPerTaskExecutor()) {
            for (Future<Object> result : pool.invokeAll(Collections.nCopies(count, () -> {
                body.run();
                return null;
            }))) {
                result.get();
            }
        }
    }

    static void start(int count) throws Exception {
        CountDownLatch ended = new CountDownLatch(count);
        together(1, () -> {
            for (int i = 0; i < count; i++) {
                Thread.startVirtualThread(ended::countDown);
            }
        });
        ended.await();
    }

    static int descend(int depth, Body body) throws Exception {
        if (depth > 0) {
            return descend(depth - 1, body) + depth;
        }
        body.run();
        return 0;
    }

    static void yields(int count, int depth) throws Exception {
        for (int i = 0; i < count; i++) {
            descend(depth, Thread::yield);
        }
    }

    static volatile Thread turn;

    static void passTurns(int count) throws Exception {
        Thread[] pair = new Thread[2];
        for (int i = 0; i < 2; i++) {
            int other = 1 - i;
            pair[i] = Thread.ofVirtual().unstarted(() -> {
                for (int round = 0; round < count / 2; round++) {
                    while (turn != Thread.currentThread()) {
                        LockSupport.park();
                    }
                    turn = pair[other];
                    LockSupport.unpark(pair[other]);
                }
            });
        }
        turn = pair[0];
        pair[1].start();
        pair[0].start();
        pair[0].join();
        pair[1].join();
    }

    static void parkMany(int count) throws Exception {
        CountDownLatch arrived = new CountDownLatch(count);
        CountDownLatch gate = new CountDownLatch(1);
        together(count, () -> {
            arrived.countDown();
            if (arrived.getCount() == 0) {
                gate.countDown();
            }
            gate.await();
        });
    }

    static void handOver(int count) throws Exception {
        BlockingQueue<Integer> queue = new ArrayBlockingQueue<>(1);
        Semaphore producers = new Semaphore(1);
        together(2, () -> {
            boolean produces = producers.tryAcquire();
            for (int i = 0; i < count / 2; i++) {
                if (produces) {
                    queue.put(i);
                } else {
                    queue.take();
                }
            }
        });
    }

    static void notifyInTurn(int count) throws Exception {
        int[] passes = {0};
        together(2, () -> {
            synchronized (passes) {
                while (passes[0]++ < count) {
                    passes.notify();
                    passes.wait();
                }
                passes.notify();
            }
        });
    }
}
