import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntUnaryOperator;

/** Threads run compiled code while its assumptions break and the classes that it inlined die. */
public class Churn {
    public static class Base implements IntUnaryOperator {
        public int step = 1;

        @Override
        public int applyAsInt(int value) {
            return add(value);
        }

        public int add(int value) {
            return value + step;
        }
    }

    /** Each copy overrides a method of its own copy of {@link Middle}. */
    public static class Middle extends Base {
        static final int[] SCALE = {2};

        @Override
        public synchronized int add(int value) {
            return value + new int[] {step * SCALE[0] / scale()}[0];
        }

        public int scale() {
            return 2;
        }
    }

    public static class Leaf extends Middle {
        public Leaf() {
            step = 7;
        }

        @Override
        public int scale() {
            return 14;
        }
    }

    static class Copier extends ClassLoader {
        Base make(String name) throws Exception {
            byte[] bytes = getSystemResourceAsStream(name + ".class").readAllBytes();
            return (Base) defineClass(name, bytes, 0, bytes.length).getConstructor().newInstance();
        }
    }

    static final MutableCallSite SITE = new MutableCallSite(MethodType.methodType(int.class));
    static final MethodHandle ROUND = SITE.dynamicInvoker();
    static final AtomicInteger BATCHES = new AtomicInteger();
    static volatile Base guest = new Base();
    static volatile int round;

    static void work() throws Throwable {
        List<int[]> kept = new ArrayList<>();
        for (int seen = round; seen >= 0; seen = round) {
            int sum = 0;
            for (int i = 0; i < 100; i++) {
                sum = ((IntUnaryOperator) guest).applyAsInt(guest.add(sum));
                kept.add(new int[] {sum});
            }
            if (sum != 200 || kept.get(49)[0] != 100 || (int) ROUND.invokeExact() < seen) {
                throw new AssertionError(sum + " in round " + seen);
            }
            kept.clear();
            BATCHES.incrementAndGet();
        }
    }

    static void awaitWork() {
        for (int goal = BATCHES.get() + 100; BATCHES.get() < goal; ) {
            Thread.yield();
        }
    }

    public static void main(String[] args) throws Exception {
        SITE.setTarget(MethodHandles.constant(int.class, 0));
        Thread[] workers = new Thread[3];
        for (int i = 0; i < workers.length; i++) {
            workers[i] = new Thread(() -> {
                try {
                    work();
                } catch (Throwable e) {
                    e.printStackTrace();
                    Runtime.getRuntime().halt(1);
                }
            });
            workers[i].start();
        }
        for (int i = 1; i <= Integer.getInteger("rounds", 20); i++) {
            Copier copier = new Copier();
            guest = copier.make("Churn$Middle");
            awaitWork();
            guest = copier.make("Churn$Leaf");
            SITE.setTarget(MethodHandles.constant(int.class, i));
            round = i;
            awaitWork();
            if (i % 4 == 0) {
                System.gc();
            }
        }
        round = -1;
        for (Thread worker : workers) {
            worker.join();
        }
        System.out.println("done");
    }
}
