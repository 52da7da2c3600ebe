package exhaustion;

import java.util.concurrent.locks.LockSupport;

/** Starts threads that never end. It stops at a thousand, to spare a machine that has no limit. */
public class Threads {
    static Thread startIdler() {
        Thread thread = new Thread(() -> {
            while (true) {
                LockSupport.park();
            }
        });
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    public static void main(String[] arguments) throws Exception {
        Exhaust.keepMaking("threads", 1000, Threads::startIdler);
    }
}
