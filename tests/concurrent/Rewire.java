import java.util.Random;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * Threads race to overwrite the same few old slots, by stores, swaps and array copies. If a slot's
 * old value is logged twice or never, some count goes wrong, and a live box is freed.
 *
 * <p>Argument: the stores for each thread. With "quietly" after it, the threads allocate nothing.
 */
public class Rewire {
    static final class Box {
        final int number;
        final int[] payload;

        Box(int number) {
            this.number = number;
            payload = new int[] {~number};
        }

        Box check() {
            if (payload.length != 1 || payload[0] != ~number) {
                throw new AssertionError("box " + number + " is damaged");
            }
            return this;
        }
    }

    static final int CONTENDED = 64;
    static final Box[] boxes = new Box[100_000];
    static final AtomicReferenceArray<Box> swapped = new AtomicReferenceArray<>(CONTENDED);

    static void rewire(Random random, int stores, boolean allocates) {
        for (int i = 0; i < stores; i++) {
            int near = random.nextInt(CONTENDED);
            int far = random.nextInt(boxes.length - 4);
            Box box = boxes[near].check();
            boxes[near] = boxes[far].check();
            boxes[far] = allocates ? new Box(i) : box;
            swapped.getAndSet(near, box).check();
            if (i % 64 == 0) {
                System.arraycopy(boxes, far, boxes, near, 4);
            }
        }
    }

    public static void main(String[] args) throws InterruptedException {
        for (int i = 0; i < boxes.length; i++) {
            boxes[i] = new Box(i);
            swapped.set(i % CONTENDED, boxes[i]);
        }
        Thread[] threads = new Thread[4];
        for (int i = 0; i < threads.length; i++) {
            Random random = new Random(i);
            threads[i] = new Thread(() -> rewire(random, Integer.parseInt(args[0]), args.length < 2));
            threads[i].setUncaughtExceptionHandler((thread, e) -> {
                e.printStackTrace();
                System.exit(1);
            });
            threads[i].start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        for (Box box : boxes) {
            box.check();
        }
        System.out.println("intact");
    }
}
