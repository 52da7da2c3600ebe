package exhaustion;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** Keeps what a step makes until the VM refuses; then lets go, and reports the error. */
final class Exhaust {
    private Exhaust() {
    }

    static void keepMaking(String things, int limit, Callable<Object> step) throws Exception {
        List<Object> kept = new ArrayList<>();
        int count = 0;
        try {
            for (; count < limit; count++) {
                kept.add(step.call());
            }
            System.out.println("no error");
        } catch (OutOfMemoryError error) {
            kept = null;
            System.out.println(error);
        }
        System.out.println("after " + count + " " + things);
    }
}
