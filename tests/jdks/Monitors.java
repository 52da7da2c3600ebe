import java.lang.reflect.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.*;

/**
 * Virtual threads that hold and await monitors. All share one carrier, which a scheduler of the
 * program's own gives them, so the program hangs if any of them keeps it.
 */
public class Monitors {
    interface Body {
        void run() throws Exception;
    }

    static Executor scheduler = Executors.newSingleThreadExecutor(Thread.ofPlatform().daemon().factory());

    public static void main(String[] arguments) throws Exception {
        int rounds = Integer.parseInt(arguments[0]);
        blocks();
        waits();
        holdsMany();
        joinsPlatformThread();
        if (System.getProperty("java.vm.name").contains("Petri")) {
            keepsCarriersMonitors();
        }
        mix(rounds);
        scheduler = Executors.newFixedThreadPool(3, Thread.ofPlatform().daemon().factory());
        mix(rounds);
    }

    static Thread start(Body body) throws Exception {
        Constructor<?> constructor = Class.forName("java.lang.ThreadBuilders$VirtualThreadBuilder")
                .getDeclaredConstructor(Executor.class);
        constructor.setAccessible(true);
        return start((Thread.Builder) constructor.newInstance(scheduler), body);
    }

    static Thread start(Thread.Builder builder, Body body) {
        return builder.start(() -> {
            try {
                body.run();
            } catch (Throwable thrown) {
                thrown.printStackTrace();
                System.exit(1);
            }
        });
    }

    /** Also waits until the carrier is free. */
    static Thread await(Thread thread, Thread.State state) throws Exception {
        while (thread.getState() != state) {
            Thread.sleep(1);
        }
        start(() -> {}).join();
        return thread;
    }

    static String top(StackTraceElement[] trace) {
        return Stream.of(trace).limit(2).map(frame -> frame.getMethodName().replaceAll("\\$.*", ""))
                .toList().toString();
    }

    static synchronized void enterStatic() {
        System.out.println("entered " + Thread.holdsLock(Monitors.class));
    }

    static void blocks() throws Exception {
        Thread thread;
        synchronized (Monitors.class) {
            thread = await(start(Monitors::enterStatic), Thread.State.BLOCKED);
            System.out.println("blocked in " + top(thread.getStackTrace()));
            thread.interrupt();
            System.gc();
            System.out.println("still " + await(thread, Thread.State.BLOCKED).getState());
        }
        thread.join();
    }

    static Thread startWaiter(Object lock, long milliseconds) throws Exception {
        return await(start(() -> {
            synchronized (lock) {
                synchronized (lock) {
                    try {
                        lock.wait(milliseconds);
                        System.out.println("woken " + Thread.interrupted());
                    } catch (InterruptedException interrupted) {
                        System.out.println("thrown " + Thread.interrupted() + " "
                                + top(interrupted.getStackTrace()));
                    }
                }
                System.out.println("holds " + Thread.holdsLock(lock));
            }
        }), milliseconds > 0 ? Thread.State.TIMED_WAITING : Thread.State.WAITING);
    }

    static void waits() throws Exception {
        Object lock = new Object();
        for (long milliseconds : new long[] {0, Long.MAX_VALUE}) {
            for (String action : List.of("notify", "interrupt", "notify interrupt")) {
                Thread thread = startWaiter(lock, milliseconds);
                System.out.println(action + " " + top(thread.getStackTrace()));
                System.gc();
                synchronized (lock) {
                    if (action.startsWith("notify")) {
                        lock.notify();
                        System.out.println(thread.getState());
                    }
                    if (action.endsWith("interrupt")) {
                        thread.interrupt();
                    }
                    await(thread, Thread.State.BLOCKED);
                }
                thread.join();
            }
        }
        start(() -> {
            long start = System.nanoTime();
            synchronized (lock) {
                lock.wait(20);
            }
            System.out.println("timed out " + (System.nanoTime() - start >= 20_000_000));
        }).join();
    }

    static void hold(Object[] locks, int index, Body body) throws Exception {
        if (index == locks.length) {
            body.run();
            return;
        }
        synchronized (locks[index]) {
            hold(locks, index + 1, body);
            if (!Thread.holdsLock(locks[index])) {
                throw new AssertionError(index);
            }
        }
    }

    /** More than a lock stack has room for, some of them often, and one contended. */
    static void holdsMany() throws Exception {
        Object[] some = Stream.generate(Object::new).limit(30).toArray();
        Object[] locks = IntStream.range(0, 90).mapToObj(i -> some[i < 60 ? i % 30 : 7]).toArray();
        Thread owner = await(start(() -> hold(locks, 0, () -> {
            LockSupport.park();
            some[7].wait(1);
        })), Thread.State.WAITING);
        System.gc();
        Thread rival = await(start(() -> hold(new Object[] {some[29], some[0]}, 1, () -> {})),
                Thread.State.BLOCKED);
        System.gc();
        LockSupport.unpark(owner);
        owner.join();
        rival.join();
        hold(some, 0, () -> System.out.println("all released"));
    }

    static void joinsPlatformThread() throws Exception {
        Semaphore end = new Semaphore(0);
        Thread platform = start(Thread.ofPlatform(), end::acquire);
        Thread joiner = await(start(platform::join), Thread.State.WAITING);
        end.release();
        joiner.join();
    }

    /** HotSpot lets a virtual thread into its carrier's monitors, though they are two threads. */
    static void keepsCarriersMonitors() throws Exception {
        Executor usual = scheduler;
        Object lock = new Object();
        BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();
        scheduler = tasks::add;
        Thread thread = start(() -> hold(new Object[] {lock}, 0, () -> {}));
        synchronized (lock) {
            tasks.take().run();
            if (thread.getState() != Thread.State.BLOCKED || !Thread.holdsLock(lock)) {
                throw new AssertionError(thread.getState());
            }
        }
        tasks.take().run();
        thread.join();
        scheduler = usual;
    }

    static class Buffer {
        final long[] items = new long[2];
        int count;
        double weight;

        synchronized void put(long item) throws InterruptedException {
            while (count == items.length) {
                wait(item % 3);
            }
            items[count++] = item;
            notifyAll();
        }

        /** The values that live across the lock are in registers, once this is compiled. */
        long take(long salt, double scale, Object own) throws InterruptedException {
            long mixed = salt * 31;
            double half = scale / 2;
            long[] cell = {salt};
            synchronized (cell) {
                synchronized (this) {
                    while (count == 0) {
                        wait();
                    }
                    double old = weight;
                    if (salt % 4 == 0) {
                        Thread.yield();
                    }
                    weight = old + half;
                    notifyAll();
                    return items[--count] + mixed + cell[0] + own.toString().length();
                }
            }
        }
    }

    static void mix(int rounds) throws Exception {
        Buffer buffer = new Buffer();
        long[] sums = new long[6];
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 12; i++) {
            int number = i / 2;
            Body body = i % 2 == 0 ? () -> {
                for (int round = 0; round < rounds; round++) {
                    buffer.put(round);
                }
            } : () -> {
                for (int round = 0; round < rounds; round++) {
                    sums[number] += buffer.take(round, number, new StringBuilder("abc"));
                }
            };
            threads.add(i < 2 ? start(Thread.ofPlatform(), body) : start(body));
        }
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println("mixed " + LongStream.of(sums).sum() + " " + buffer.weight);
    }
}
