// A wait with a timeout is a timed one, and lasts, however far off its end is.
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;

public class LongTimeouts {
    interface Wait { void run(long timeout) throws InterruptedException; }

    static void check(String name, Wait wait) throws Exception {
        Set<String> seen = new TreeSet<>();
        for (long timeout : new long[] {Long.MAX_VALUE, Long.MAX_VALUE - 1, Long.MAX_VALUE / 4 * 3}) {
            Thread waiter = new Thread(() -> {
                try {
                    wait.run(timeout);
                } catch (InterruptedException expected) { }
            });
            waiter.start();
            Thread.State state;
            do {
                Thread.sleep(5);
                state = waiter.getState();
            } while (state == Thread.State.RUNNABLE || state == Thread.State.BLOCKED);
            seen.add(state.name());
            waiter.interrupt();
            waiter.join();
        }
        System.out.println(name + " " + seen);
    }

    public static void main(String[] args) throws Exception {
        Object lock = new Object();
        Thread main = Thread.currentThread();
        check("sleep", Thread::sleep);
        check("sleep with nanoseconds", timeout -> Thread.sleep(timeout, 999_999));
        check("wait", timeout -> { synchronized (lock) { lock.wait(timeout); } });
        check("wait with nanoseconds", timeout -> { synchronized (lock) { lock.wait(timeout, 1); } });
        check("join", main::join);
        check("parkNanos", LockSupport::parkNanos);
        check("parkUntil", LockSupport::parkUntil);
        check("await", timeout -> new CountDownLatch(1).await(timeout, TimeUnit.NANOSECONDS));
        check("poll", timeout -> new LinkedBlockingQueue<>().poll(timeout, TimeUnit.DAYS));
    }
}
