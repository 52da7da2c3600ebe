import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.Semaphore;

/** Keeps objects where a walk of the heap may overlook them, and has memory.c look for them. */
public class Hiding {
    static final int STACK_LOCAL = 1 << 24;

    static class Held {
        int number = 1;
    }

    record Box(Held held) {}

    /** Laid out so that reading its statics as an instance's fields would take a number for one. */
    static class Statics {
        static int a = -8, b = -8, c = -8, d = -8, e = -8, f = -8;
        Object g, h, i, j, k, l;
    }

    static Object sink;
    static VarHandle handle;

    static Box box() {
        Held held = new Held();
        sink = held;
        return new Box(held);
    }

    /** The optimiser makes no Box, though what is in it is a real object. */
    static int holdInBox(Class<?> sought) {
        Box box = box();
        sink = null;
        return Memory.findHolders(sought) * box.held.number;
    }

    static void holdWhileParked() throws Exception {
        Semaphore gate = new Semaphore(0);
        Thread thread = Parking.start(gate, () -> {
            Held held = new Held();
            gate.acquireUninterruptibly();
            sink = held;
        });
        System.out.println("parked " + (Memory.findHolders(Held.class) == STACK_LOCAL));
        gate.release();
        thread.join();
    }

    public static void main(String[] arguments) throws Exception {
        handle = MethodHandles.lookup().findStaticVarHandle(Statics.class, "a", int.class);
        System.out.println("statics " + handle.get() + " " + Memory.findHolders(Statics.class));
        for (int i = 0; i < 1000; i++) {
            holdInBox(null);
        }
        System.out.println("boxed " + (holdInBox(Held.class) == STACK_LOCAL));
        holdWhileParked();
    }
}
