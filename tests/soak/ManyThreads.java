import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/** Keeps as many threads as its argument alive at once, each holding objects in its frame. */
public class ManyThreads {
    static Object garbage;

    public static void main(String[] arguments) throws InterruptedException {
        Thread[] threads = new Thread[Integer.parseInt(arguments[0])];
        CountDownLatch started = new CountDownLatch(threads.length);
        AtomicInteger intact = new AtomicInteger();
        for (int i = 0; i < threads.length; i++) {
            int number = i;
            threads[i] = new Thread(() -> {
                int[][] kept = {{number}};
                started.countDown();
                try {
                    started.await();
                } catch (InterruptedException e) {
                    return;
                }
                for (int round = 0; round < 50; round++) {
                    garbage = new byte[1000];
                    kept = new int[][] {kept[0]};
                }
                intact.addAndGet(kept[0][0] == number ? 1 : 0);
            });
            threads[i].start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println(intact + " intact");
    }
}
