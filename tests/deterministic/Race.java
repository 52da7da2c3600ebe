// Four threads update one counter and one log with no lock, while they allocate, sleep and wait.
import java.util.*;

public class Race {
    static int counter;
    static int trail;

    static void work(int id) {
        Object[] kept = new Object[500];
        for (int i = 0; i < 40_000; i++) {
            int seen = counter;
            kept[i % kept.length] = new int[size(seen)];
            counter = seen + 1;
            trail = trail * 31 + id;
            if (i % 10_000 == 0) {
                java.util.concurrent.locks.LockSupport.parkNanos(1000);
            }
        }
    }

    static int size(int seen) {
        int size = 0;
        for (int rest = seen % 4; rest >= 0; rest--) size += 8;
        return size;
    }

    public static void main(String[] args) throws Exception {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            int id = i;
            threads.add(new Thread(() -> work(id)));
        }
        threads.forEach(Thread::start);
        for (Thread thread : threads) thread.join();
        System.out.println(counter + " " + trail + " " + System.nanoTime() + " " + new Object());
    }
}
