package check;

import static check.Exercise.require;

import java.lang.ref.WeakReference;
import java.util.Random;

/**
 * Several threads work on the same few objects, so that a thread which is held up in the collector
 * soon has another pass it. Each cell has an owner, who alone changes it and so knows what it must
 * hold; everyone reads it. The argument is a seed.
 */
public final class Races extends Thread {
    private static final int THREADS = 3;
    private static final int CELLS = 600;
    private static final int COMMONS = 256;
    private static final int NOTES = 6000;
    private static final int STEPS = 120_000;
    private static final int STEPS_PER_TENANCY = 8000;

    private static final class Cell {
        final int id;
        final long complement;
        int version;
        int holds;
        int hash; // once the owner has asked for it
        Cell next;
        Cell guest; // anyone may write this

        Cell(int id) {
            this.id = id;
            complement = ~id;
        }

        Cell check() {
            require(complement == ~id, "a live object has been overwritten");
            return this;
        }
    }

    // Neighbouring elements have different owners.
    private static final Cell[] cells = new Cell[CELLS];
    private static final Cell[] aliases = new Cell[CELLS];
    private static final WeakReference<?>[] weak = new WeakReference<?>[CELLS];
    private static final int[] ids = new int[CELLS];
    private static final int[] nextIds = new int[CELLS];
    private static final int[] versions = new int[CELLS];

    // These are used so seldom that a collector's thread often reaches one before a barrier has.
    private static final Cell[] notes = new Cell[NOTES];
    private static final int[] noteIds = new int[NOTES];

    // Anyone may write these, by the range.
    private static final Cell[] commons = new Cell[COMMONS];

    private static Object litter;

    private final int number;
    private final Random random;
    private final Accesses accesses = new Accesses(100);

    private Races(int number, long seed) {
        this.number = number;
        random = new Random(seed * THREADS + number);
    }

    private static void replace(int index, int id) {
        Cell cell = new Cell(id);
        cell.next = cell.guest = cell;
        weak[index] = new WeakReference<>(cell);
        cells[index] = aliases[index] = cell;
        ids[index] = nextIds[index] = id;
        versions[index] = 0;
    }

    private static Cell checkOwn(int index) {
        Cell cell = cells[index].check();
        require(cell.id == ids[index], "a store into an array has been lost");
        require(cell.next.check().id == nextIds[index], "a store into a field has been lost");
        require(cell.version == versions[index], "a write has gone to another copy of its object");
        require(cell == aliases[index] && cell == weak[index].get(), "an object exists twice");
        return cell;
    }

    /** Frames come and go while a collector may be working through the stack. */
    private void descend(int depth) {
        int own = pickOwn();
        Cell cell = cells[own];
        if (depth > 0) {
            descend(depth - 1);
        }
        litter = new byte[64];
        require(cell == checkOwn(own), "a frame holds a stale reference");
    }

    private int pickOwn() {
        return random.nextInt(CELLS / THREADS) * THREADS + number;
    }

    private void note(Cell cell) {
        int own = random.nextInt(NOTES / THREADS) * THREADS + number;
        require(notes[own] == null || notes[own].check().id == noteIds[own],
                "a store into an array has been lost");
        notes[own] = cell;
        noteIds[own] = cell.id;
    }

    private void step(int id, boolean litters) {
        int own = pickOwn();
        Cell other = cells[random.nextInt(CELLS)].check();
        Cell cell = checkOwn(own);

        other.next.check();
        other.guest.check();
        cell.version = ++versions[own];
        // Links lead only to objects that were there a while, since those are the ones that move.
        cell.next = other;
        nextIds[own] = other.id;
        other.guest = cell;
        note(other);
        switch (random.nextInt(20)) {
            case 0 -> {
                replace(own, id);
                cell.next = cell.guest = cell;
            }
            case 1 -> {
                synchronized (other) {
                    require(other.holds++ == 0, "two threads hold one lock");
                    litter = new byte[64];
                    other.holds--;
                }
            }
            case 2, 3 -> {
                // A small reference count sticks at its limit, so some of these have one holder.
                Cell[] range = { new Cell(id), other, new Cell(id), new Cell(id) };
                int start = random.nextInt(COMMONS - range.length);
                commons[start].check();
                System.arraycopy(range, 0, commons, start, range.length);
            }
            case 4 -> Tenancy.visit(random);
            case 5 -> {
                int hash = System.identityHashCode(cell);
                require(cell.hash == 0 || cell.hash == hash, "an identity hash has changed");
                cell.hash = hash;
            }
            case 6 -> descend(random.nextInt(6));
            case 7 -> accesses.tryOne(random, id);
            default -> litter = litters ? new byte[random.nextInt(1800)] : null;
        }
    }

    @Override
    public void run() {
        Thread tenancy = null;
        for (int step = 0; step < STEPS; step++) {
            if (number == 0 && step % STEPS_PER_TENANCY == 0
                    && (tenancy == null || !tenancy.isAlive())) {
                tenancy = new Tenancy(random.nextLong());
                tenancy.start();
            }
            // A collector that falls behind holds up those who allocate, so the threads take turns.
            step(CELLS + step * THREADS + number, step / 2000 % THREADS == number);
            Exercise.showProgress(step);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        // A collector that frees nothing has no races, and no room for this program.
        WeakReference<Object> probe = new WeakReference<>(new Object());
        System.gc();
        if (probe.get() != null) {
            return;
        }
        for (int index = 0; index < CELLS; index++) {
            replace(index, index);
        }
        System.arraycopy(cells, 0, commons, 0, COMMONS);
        Races[] threads = new Races[THREADS];
        for (int i = 0; i < THREADS; i++) {
            threads[i] = new Races(i, Long.parseLong(args[0]));
        }
        Exercise.runAll(threads);
        for (int index = 0; index < CELLS; index++) {
            checkOwn(index);
        }
    }
}
