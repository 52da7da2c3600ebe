import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntUnaryOperator;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * Several threads use the VM's services at random and at once, and check each result.
 *
 * <p>Takes a seed, and the number of steps for each thread.
 */
public class Medley {
    static final int THREADS = 6;
    static final int SLOTS = 512;

    interface Step {
        void take(Random dice) throws Throwable;
    }

    /** An object that can tell whether it has been damaged. */
    static final class Parcel implements Cloneable {
        final int[] numbers;
        final String name;
        final int hash = System.identityHashCode(this);
        Parcel neighbour;
        int visits;

        Parcel(int size) {
            numbers = new int[size];
            Arrays.fill(numbers, size);
            name = ("parcel " + size).intern();
        }

        Parcel verify() {
            check(hash == System.identityHashCode(this) && name == ("parcel " + numbers.length).intern());
            for (int number : numbers) check(number == numbers.length);
            return this;
        }

        Parcel copy() throws CloneNotSupportedException { return (Parcel) clone(); }
    }

    public static class Guest implements IntUnaryOperator {
        static final String NAME = "guest";
        static int total;

        @Override
        public int applyAsInt(int value) { return total += value + NAME.length(); }
    }

    static final class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    static final AtomicReferenceArray<Parcel> PARCELS = new AtomicReferenceArray<>(SLOTS);
    static final AtomicReferenceArray<Reference<Parcel>> REFERENCES = new AtomicReferenceArray<>(SLOTS);
    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.identity(int.class));
    static final MethodHandle THROUGH_SITE = SITE.dynamicInvoker();
    static byte[] guestBytes;

    static void check(boolean condition) {
        if (!condition) throw new AssertionError();
    }

    static Parcel pick(Random dice) { return PARCELS.get(dice.nextInt(SLOTS)); }

    static void replaceParcels(Random dice) {
        for (int i = 0; i < 100; i++) {
            Parcel parcel = new Parcel(dice.nextInt(2000) == 0 ? 200_000 : dice.nextInt(2000));
            Parcel former = PARCELS.getAndSet(dice.nextInt(SLOTS), parcel).verify();
            former.neighbour = null;
            pick(dice).neighbour = former;
        }
    }

    static void reviveReferents(Random dice) {
        for (int i = 0; i < 100; i++) {
            Reference<Parcel> next = i % 8 == 0 ? new SoftReference<>(pick(dice)) : new WeakReference<>(pick(dice));
            Reference<Parcel> former = REFERENCES.getAndSet(dice.nextInt(SLOTS), next);
            Parcel parcel = former != null ? former.get() : null;
            if (parcel != null) PARCELS.set(dice.nextInt(SLOTS), parcel.verify());
        }
    }

    static void copyArrays(Random dice) throws CloneNotSupportedException {
        Parcel[] parcels = new Parcel[1 + dice.nextInt(3000)];
        Arrays.setAll(parcels, i -> pick(dice));
        Object[] copy = parcels.clone();
        System.arraycopy(copy, 1, copy, 0, copy.length - 1);
        check(parcels[0].copy().numbers == parcels[0].numbers);
        for (int i = 1; i < parcels.length; i++) check(copy[i - 1] == parcels[i]);
    }

    static void lockAndWait(Random dice) throws InterruptedException {
        Parcel parcel = PARCELS.get(dice.nextInt(3));
        for (int i = 0; i < 300; i++) {
            synchronized (parcel) {
                int visits = ++parcel.visits;
                check(new int[i].length == i && parcel.visits == visits);
                parcel.notify();
                if (i == 150) parcel.wait(1);
            }
        }
    }

    static void runGuest(Random dice) throws Throwable {
        Class<?> type = dice.nextBoolean() ? new Loader().define(guestBytes)
            : MethodHandles.lookup().defineHiddenClass(guestBytes, true).lookupClass();
        IntUnaryOperator guest = (IntUnaryOperator) type.getConstructor().newInstance();
        IntUnaryOperator proxy = (IntUnaryOperator) Proxy.newProxyInstance(type.getClassLoader(),
            new Class<?>[] {IntUnaryOperator.class}, (self, method, values) -> method.invoke(guest, values));
        for (int i = 1, calls = dice.nextInt(2000); i < calls; i++) {
            check((i % 50 == 0 ? proxy : guest).applyAsInt(1) == 6 * i);
        }
    }

    static void retarget(Random dice) throws Throwable {
        MethodHandle add = MethodHandles.lookup().findStatic(Integer.class, "sum",
            MethodType.methodType(int.class, int.class, int.class));
        if (dice.nextInt(10) == 0) SITE.setTarget(MethodHandles.insertArguments(add, 0, 2 * dice.nextInt(99)));
        for (int i = 0; i < 2000; i++) check(((int) THROUGH_SITE.invokeExact(i) - i) % 2 == 0);
    }

    static int descend(Parcel parcel, Object lock) {
        synchronized (lock) {
            return descend(parcel, new Object[] {parcel}) + parcel.numbers.length;
        }
    }

    static void overflowInNewThread(Random dice) throws InterruptedException {
        Parcel parcel = pick(dice);
        Thread thread = new Thread(null, () -> {
            Object lock = new Object();
            try {
                descend(parcel, lock);
            } catch (StackOverflowError e) {
                check(!Thread.holdsLock(lock));
                parcel.verify();
            }
        }, "diver", (150 + dice.nextInt(200)) << 10);
        thread.start();
        thread.join();
    }

    /** zlib works on the arrays in place, in JNI critical sections. */
    static void compress(Random dice) throws Exception {
        byte[] text = Arrays.toString(pick(dice).numbers).getBytes();
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (GZIPOutputStream out = new GZIPOutputStream(packed)) {
            out.write(text);
        }
        try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(packed.toByteArray()))) {
            check(Arrays.equals(in.readAllBytes(), text));
        }
    }

    static void inspect(Random dice) {
        if (dice.nextInt(40) == 0) System.gc();
        if (dice.nextInt(8) == 0) check(ManagementFactory.getThreadMXBean().findDeadlockedThreads() == null);
        if (dice.nextInt(8) == 0) check(ManagementFactory.getThreadMXBean().dumpAllThreads(true, false, 20).length > 1);
        check(ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >= 0);
        check(StackWalker.getInstance().walk(frames -> frames.count()) > 1);
    }

    static void askForTooMuch(Random dice) {
        try {
            if (dice.nextInt(60) == 0) check(new long[1 << 27] == null);
        } catch (OutOfMemoryError e) {
            pick(dice).verify();
        }
    }

    static final List<Step> STEPS = List.of(Medley::replaceParcels, Medley::replaceParcels, Medley::reviveReferents,
        Medley::copyArrays, Medley::lockAndWait, Medley::runGuest, Medley::retarget, Medley::overflowInNewThread,
        Medley::compress, Medley::inspect, Medley::askForTooMuch);

    static void stop(Thread thread, Throwable failure) {
        failure.printStackTrace();
        Runtime.getRuntime().halt(1);
    }

    public static void main(String[] arguments) throws Exception {
        try (InputStream in = Medley.class.getResourceAsStream("Medley$Guest.class")) {
            guestBytes = in.readAllBytes();
        }
        for (int i = 0; i < SLOTS; i++) PARCELS.set(i, new Parcel(i));
        Thread.setDefaultUncaughtExceptionHandler(Medley::stop);

        Thread[] threads = new Thread[THREADS];
        Arrays.setAll(threads, number -> new Thread(() -> {
            Random dice = new Random(Long.parseLong(arguments[0]) * THREADS + number);
            try {
                for (int left = Integer.parseInt(arguments[1]); left > 0; left--) {
                    STEPS.get(dice.nextInt(STEPS.size())).take(dice);
                }
            } catch (Throwable failure) {
                stop(Thread.currentThread(), failure);
            }
        }));
        for (Thread thread : threads) thread.start();
        for (Thread thread : threads) thread.join();
        System.out.println("intact");
    }
}
