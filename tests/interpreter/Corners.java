import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;

/** What quickening, reference maps and unwinding could get wrong. Throws if anything is. */
public class Corners {
    static void check(boolean condition, String what) {
        if (!condition) throw new AssertionError(what);
    }

    static void onThreads(int count, Task task) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        AtomicInteger finished = new AtomicInteger();
        for (int i = 0; i < count; i++) {
            int number = i;
            threads.add(new Thread(null, () -> {
                try {
                    task.run(number);
                    finished.incrementAndGet();
                } catch (Exception e) {
                    throw new AssertionError(e);
                }
            }, "worker", 256 << 10));
        }
        threads.forEach(Thread::start);
        for (Thread thread : threads) thread.join();
        check(finished.get() == count, "every thread finishes");
    }

    interface Task {
        void run(int number) throws Exception;
    }

    // Dead locals are no roots; those that a handler reads are.

    static void deadLocals() {
        Object dead = new Object();
        Object forHandler = new int[] {7};
        WeakReference<Object> toDead = new WeakReference<>(dead);
        WeakReference<Object> toKept = new WeakReference<>(forHandler);
        try {
            System.gc();
            check(toDead.get() == null, "a dead local is no root");
            check(toKept.get() != null, "a handler's local is a root");
            throw new IllegalStateException();
        } catch (IllegalStateException e) {
            check(((int[]) forHandler)[0] == 7, "a handler's local is kept up to date");
        }
    }

    // An instruction that the initialising thread has run must still make other threads wait.

    static final CountDownLatch HALF_INITIALISED = new CountDownLatch(1);

    static class Slow {
        static int value = 1;

        static {
            for (int way = 0; way < 3; way++) check(readSlow(way) == 1, "the initialiser sees its own work");
            HALF_INITIALISED.countDown();
            try {
                Thread.sleep(50);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            value = 2;
        }

        final int copy = value;
        static int get() { return value; }
    }

    static int readSlow(int way) { return way == 0 ? Slow.value : way == 1 ? Slow.get() : new Slow().copy; }

    static void initialisation() throws InterruptedException {
        onThreads(4, number -> {
            if (number < 3) HALF_INITIALISED.await();
            check(readSlow(number % 3) == 2, "others wait for the initialiser");
        });
    }

    // Threads resolve one call at once, each with a getter of its own, in classes that come and go.

    public abstract static class Base {
        public abstract int get();
    }

    public static class First extends Base {
        int value = 1;
        public int get() { return value; }
    }

    public static class Second extends Base {
        int before = -1, value = 2;
        public int get() { return value; }
    }

    public static class Caller implements IntSupplier {
        Base target;
        public Caller(Base target) { this.target = target; }
        public int getAsInt() { return target.get(); }
    }

    static Class<?> defineAnew(Class<?> original) throws IOException {
        try (InputStream stream = Corners.class.getResourceAsStream(original.getName() + ".class")) {
            byte[] bytes = stream.readAllBytes();
            return new ClassLoader() {
                final Class<?> defined = defineClass(null, bytes, 0, bytes.length);
            }.defined;
        }
    }

    static void racingResolution() throws Exception {
        for (int round = 0; round < 100; round++) {
            Class<?> caller = defineAnew(Caller.class);
            CyclicBarrier start = new CyclicBarrier(2);
            onThreads(2, number -> {
                var supplier = (IntSupplier) caller.getConstructor(Base.class).newInstance(number == 0 ? new First() : new Second());
                start.await();
                for (int i = 0; i < 30; i++) check(supplier.getAsInt() == number + 1, "each gets its own field");
            });
        }
    }

    static void unloadedTargets() throws Exception {
        for (int round = 0; round < 30; round++) {
            Base target = (Base) defineAnew(round % 3 == 0 ? First.class : Second.class).getConstructor().newInstance();
            for (int i = 0; i < 30; i++) check(target.get() == (round % 3 == 0 ? 1 : 2), "a call forgets unloaded targets");
            System.gc();
        }
    }

    // The stack overflows in each kind of call, and unwinding leaves no monitor held.

    static final Object LOCK = new Object();
    static final MethodHandle DESCEND;

    static {
        try {
            DESCEND = MethodHandles.lookup().unreflect(Corners.class.getDeclaredMethod("descend", int.class, int[].class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static synchronized void descend(int way, int[] depth) throws Throwable {
        depth[0]++;
        try {
            if (way == 0) descend(way, depth);
            else if (way == 1) synchronized (LOCK) { descend(way, depth); }
            else if (way == 2) synchronized (new Object()) { descend(way, depth); }
            else DESCEND.invokeExact(way, depth);
        } finally {
            depth[0]--;
        }
    }

    static void overflow() throws InterruptedException {
        onThreads(2, number -> {
            for (int round = 0; round < 12; round++) {
                int[] depth = new int[1];
                try {
                    descend(round % 4, depth);
                } catch (Throwable e) {
                    check(e instanceof StackOverflowError, "the stack overflows, not " + e);
                }
                check(depth[0] == 0, "every finally runs");
                check(!Thread.holdsLock(LOCK) && !Thread.holdsLock(Corners.class), "no monitor stays held");
            }
        });
    }

    public static void main(String[] args) throws Exception {
        deadLocals();
        initialisation();
        racingResolution();
        unloadedTargets();
        overflow();
        System.out.println("done");
    }
}
