import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

// Thread.stop, suspend and resume, on threads that compute, sleep and wait for locks.
@SuppressWarnings("removal")
public class Stopping {
    static final Object lock = new Object();
    static volatile long progress;
    static volatile boolean done;

    static Thread start(Runnable body) {
        Thread thread = new Thread(body);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void await(Callable<Boolean> condition) throws Exception {
        while (!condition.call()) Thread.sleep(1);
    }

    // Only the handler uses the name, and nothing in the loop throws.
    static void spin(String name, long rounds) {
        String kept = name + " keeps its locals";
        try {
            progress = rounds;
            for (long i = 0; i != rounds; i++) {}
        } catch (ThreadDeath e) {
            System.out.println(kept);
            throw e;
        }
    }

    static synchronized long recurse(int depth) {
        return depth == 0 ? ++progress : recurse(depth - 1) + recurse(depth - 1);
    }

    static void stop(String name, Callable<Object> body, Thread.State state) throws Exception {
        CountDownLatch started = new CountDownLatch(1);
        Thread thread = start(() -> {
            try {
                started.countDown();
                body.call();
            } catch (Throwable e) {
                System.out.println(name + ": " + e + ", holds " + Thread.holdsLock(lock) + " "
                        + Thread.holdsLock(Stopping.class));
            }
        });
        started.await();
        await(() -> thread.getState() == state);
        if (name.equals("loop")) await(() -> progress == -1);
        if (name.equals("recursion")) await(() -> progress > 100_000);
        thread.stop();
        thread.join();
    }

    static void suspendedThreadsStandStill() throws Exception {
        Thread thread = start(() -> {
            while (!done) progress += new int[100].length;
        });
        boolean moved = false;
        for (int i = 0; i < 20; i++) {
            thread.suspend();
            long before = progress;
            System.gc();
            moved |= progress != before;
            thread.resume();
            await(() -> progress != before);
        }
        done = true;
        thread.join();
        System.out.println("moved while suspended: " + moved);
    }

    static void suspendedThreadsTakeNoLock() throws Exception {
        Thread[] threads = new Thread[2];
        synchronized (lock) {
            for (int i = 0; i < 2; i++) {
                int number = i;
                threads[i] = start(() -> {
                    synchronized (lock) {
                        System.out.println("entered by " + number);
                    }
                });
                await(() -> threads[number].getState() == Thread.State.BLOCKED);
            }
            threads[0].suspend();
        }
        threads[1].join();
        threads[0].resume();
        threads[0].join();
    }

    static void aThreadSuspendsItself() throws Exception {
        Thread thread = start(() -> Thread.currentThread().suspend());
        await(() -> thread.getStackTrace().length > 0
                && thread.getStackTrace()[0].getMethodName().equals("suspend0"));
        thread.join(50);
        System.out.println("alive while suspended: " + thread.isAlive());
        await(() -> {
            thread.resume();
            return !thread.isAlive();
        });
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 1000; i++) spin("warming", 1000);
        stop("loop", () -> { synchronized (lock) { spin("the loop", -1); } return 0; }, Thread.State.RUNNABLE);
        stop("recursion", () -> recurse(100), Thread.State.RUNNABLE);
        stop("sleep", () -> { Thread.sleep(1 << 30); return 0; }, Thread.State.TIMED_WAITING);
        stop("wait", () -> { synchronized (lock) { lock.wait(); } return 0; }, Thread.State.WAITING);
        stop("park", () -> { for (;;) LockSupport.park(); }, Thread.State.WAITING);
        suspendedThreadsStandStill();
        suspendedThreadsTakeNoLock();
        aThreadSuspendsItself();
    }
}
