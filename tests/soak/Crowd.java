import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;

/** Two thousand threads, all alive at once, each with objects on its stack across collections. */
public class Crowd {
    private static final int THREADS = 2000;

    public static void main(String[] args) throws Exception {
        CyclicBarrier barrier = new CyclicBarrier(THREADS, System::gc);
        AtomicInteger agreeing = new AtomicInteger();
        Thread[] threads = new Thread[THREADS];
        for (int i = 0; i < THREADS; i++) {
            String name = "thread " + i;
            threads[i] = new Thread(() -> {
                StringBuilder own = new StringBuilder();
                try {
                    for (int round = 0; round < 3; round++) {
                        own.append(name);
                        barrier.await();
                    }
                } catch (Exception broken) {
                    throw new IllegalStateException(broken);
                }
                if (own.toString().equals(name.repeat(3))) {
                    agreeing.incrementAndGet();
                }
            });
            threads[i].start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println(agreeing + " threads agree");
    }
}
