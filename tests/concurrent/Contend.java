import java.lang.ref.WeakReference;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * Threads update shared objects in every way while a collector moves them. An update is lost if it
 * goes to an old copy, to a second new one, or to a slot that is then healed with a plain store.
 *
 * <p>Argument: the steps for each thread.
 */
public class Contend {
    static final class Cell implements Cloneable {
        final AtomicInteger atomic = new AtomicInteger();
        final WeakReference<Cell> weak = new WeakReference<>(this);
        final int hash = System.identityHashCode(this);
        final Cell self = this;
        int locked;

        Cell copy() {
            try {
                return (Cell) clone();
            } catch (CloneNotSupportedException e) {
                throw new AssertionError(e);
            }
        }
    }

    record Count(int value) {}

    static final int CELLS = 4096;
    static final int THREADS = 4;
    static final Cell[] cells = new Cell[CELLS];
    static final AtomicReferenceArray<Count> counts = new AtomicReferenceArray<>(CELLS);
    static final AtomicInteger faults = new AtomicInteger();
    static Object garbage;

    static void work(int seed, int steps) {
        Random random = new Random(seed);
        Cell[] window = new Cell[8];
        for (int step = 0; step < steps; step++) {
            int index = random.nextInt(CELLS - window.length);
            Cell cell = cells[index];
            cell.atomic.incrementAndGet();
            synchronized (cell) {
                cell.locked++;
                garbage = new byte[200];
            }
            counts.getAndUpdate(index, count -> new Count(count.value + 1));
            System.arraycopy(cells, index, window, 0, window.length);
            if (window[7] != cells[index + 7] || cell.weak.get() != cell || !cell.weak.refersTo(cell)
                    || cell.copy().self != cell || cell.hash != System.identityHashCode(cell)) {
                faults.incrementAndGet();
            }
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        int steps = Integer.parseInt(arguments[0]);
        for (int i = 0; i < CELLS; i++) {
            cells[i] = new Cell();
            counts.set(i, new Count(0));
        }
        Thread[] threads = new Thread[THREADS];
        for (int i = 0; i < THREADS; i++) {
            int seed = i;
            threads[i] = new Thread(() -> work(seed, steps));
            threads[i].start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        int total = 0;
        for (int i = 0; i < CELLS; i++) {
            total += cells[i].locked;
            if (cells[i].atomic.get() != cells[i].locked || counts.get(i).value != cells[i].locked) {
                faults.incrementAndGet();
            }
        }
        if (faults.get() > 0 || total != THREADS * steps) {
            throw new AssertionError(faults + " faults, and " + total + " updates");
        }
        System.out.println("intact");
    }
}
