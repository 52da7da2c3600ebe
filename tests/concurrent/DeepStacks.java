import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Random;
import java.util.concurrent.Semaphore;

/**
 * Threads climb up and down deep stacks, whose frames hold the only references to their objects,
 * while cycles mark and move those. They come back by returning and by throwing.
 */
public class DeepStacks {
    static final class Cell {
        final int[] numbers;

        Cell(int depth) {
            numbers = new int[] {depth, ~depth};
        }
    }

    static final class Fall extends RuntimeException {
        final int depth;

        Fall(int depth) {
            super(null, null, false, depth % 2 == 0);
            this.depth = depth;
        }
    }

    static final Semaphore done = new Semaphore(0);
    static volatile Object litter;

    final Random random;
    final int deepest;
    final Method method = DeepStacks.class.getDeclaredMethod("climb", int.class, Cell.class);
    int rounds;
    int goal;
    Runnable atTop = () -> litter = new byte[20_000];

    DeepStacks(int seed, int deepest, int rounds) throws Exception {
        random = new Random(seed);
        this.deepest = goal = deepest;
        this.rounds = rounds;
    }

    static void check(Cell cell, int depth) {
        if (cell.numbers[0] != depth || cell.numbers[1] != ~depth) {
            throw new AssertionError("damaged at " + depth);
        }
    }

    Cell call(int depth, Cell cell) throws Throwable {
        try {
            return depth % 499 == 0 ? (Cell) method.invoke(this, depth, cell) : climb(depth, cell);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    Cell climb(int depth, Cell callers) throws Throwable {
        Cell own = new Cell(depth);
        if (depth == deepest) {
            for (int i = random.nextInt(20); i >= 0; i--) {
                atTop.run();
            }
            goal = --rounds > 0 ? 1 + random.nextInt(deepest - 1) : 0;
            if (random.nextBoolean()) {
                throw new Fall(goal);
            }
        } else {
            do {
                try {
                    if (call(depth + 1, own) != own) {
                        throw new AssertionError("two copies at " + depth);
                    }
                } catch (Fall fall) {
                    if (depth > fall.depth + 50) {
                        throw fall;
                    }
                }
                check(own, depth);
            } while (depth == goal && rounds > 0);
        }
        check(callers, depth - 1);
        return callers;
    }

    void start() {
        Thread thread = new Thread(null, () -> {
            try {
                climb(0, new Cell(-1));
                done.release();
            } catch (Throwable e) {
                e.printStackTrace();
                System.exit(1);
            }
        }, "climber", 64 << 20);
        thread.start();
    }

    public static void main(String[] args) throws Exception {
        int depth = Integer.parseInt(args[0]);
        int rounds = Integer.parseInt(args[1]);
        Semaphore wake = new Semaphore(0);

        DeepStacks sleeper = new DeepStacks(0, depth, 1);
        sleeper.atTop = wake::acquireUninterruptibly;
        sleeper.start();
        new DeepStacks(1, depth, rounds).start();
        new DeepStacks(2, depth, rounds).start();
        done.acquire(2);
        wake.release(100);
        done.acquire();
        System.out.println("intact");
    }
}
