import java.util.concurrent.Semaphore;

/** A parked virtual thread's frames lie in the heap. On a JDK that has none, any thread will do. */
public class Parking {
    /** Returns once the task waits at the gate. */
    static Thread start(Semaphore gate, Runnable task) throws Exception {
        Thread thread;
        if (Runtime.version().feature() >= 21) {
            thread = (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
        } else {
            thread = new Thread(task);
            thread.start();
        }
        while (!gate.hasQueuedThreads() || thread.getState() != Thread.State.WAITING) {
            Thread.sleep(1);
        }
        return thread;
    }
}
