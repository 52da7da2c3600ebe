import java.net.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;
import java.util.stream.*;

/** Virtual threads and scoped values. What it prints does not depend on the schedule. */
public class VirtualThreads {
    static final ScopedValue<String> NAME = ScopedValue.newInstance();

    record Pair(long left, double right) {}

    public static void main(String[] arguments) throws Exception {
        int count = Integer.parseInt(arguments[0]);
        keepsFrames(count / 10);
        parksMany(count);
        reportsStacks();
        interrupts();
        pins();
        keepsClassesLoaded();
        usesSockets();
        scopes();
        if (Runtime.version().feature() >= 24) {
            parksInMonitors(count);
            waitsInMonitors();
        }
    }

    /** Locals, operands and objects that need no allocation all live across the yield. */
    static long descend(int depth, String text, double weight) {
        Pair pair = new Pair(depth * 31L, weight / 2);
        int[] cell = {depth};
        try {
            if (depth == 0) {
                Thread.yield();
                if (text.length() % 2 == 0) {
                    throw new IllegalStateException(text);
                }
                return text.length();
            }
            return pair.left() + descend(depth - 1, text + depth, pair.right()) + cell[0]
                    + text.length() + (long) pair.right();
        } catch (IllegalStateException thrown) {
            return thrown.getMessage().length() + pair.left();
        }
    }

    static void keepsFrames(int rounds) {
        AtomicLong total = new AtomicLong();
        try (ExecutorService pool = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 20; i++) {
                pool.execute(() -> {
                    Thread self = Thread.currentThread();
                    long sum = 0;
                    for (int round = 0; round < rounds; round++) {
                        sum += descend(round % 9, "x", 1e6) + (Thread.currentThread() == self ? 0 : 1);
                    }
                    total.addAndGet(sum);
                });
            }
        }
        System.out.println("frames " + total);
    }

    static void parksMany(int count) throws Exception {
        CountDownLatch arrived = new CountDownLatch(count);
        CountDownLatch gate = new CountDownLatch(1);
        AtomicLong total = new AtomicLong();
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int number = i;
            threads.add(Thread.startVirtualThread(() -> {
                long[] own = {number};
                arrived.countDown();
                await(gate);
                total.addAndGet(own[0]);
            }));
        }
        arrived.await();
        System.gc();
        System.out.println("few platform threads " + (Thread.getAllStackTraces().size() < 100));
        gate.countDown();
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println("parked " + total);
    }

    static void await(CountDownLatch latch) {
        try {
            latch.await();
        } catch (InterruptedException interrupted) {
            System.out.println("interrupted " + Thread.currentThread().isInterrupted());
        }
    }

    static void awaitState(Thread thread, Thread.State state) throws Exception {
        while (thread.getState() != state) {
            Thread.sleep(1);
        }
    }

    static List<String> names(StackTraceElement[] trace) {
        return Stream.of(trace).map(StackTraceElement::getMethodName).toList();
    }

    static volatile boolean isSpinning;

    static void reportsStacks() throws Exception {
        Thread thread = Thread.ofVirtual().name("subject").start(() -> {
            Thread.yield();
            System.out.println("own " + names(new Throwable().getStackTrace()));
            System.out.println("walked " + StackWalker.getInstance().walk(
                    frames -> frames.map(StackWalker.StackFrame::getMethodName).toList()));
            LockSupport.park();
            for (isSpinning = true; isSpinning;) {
                continue;
            }
        });
        awaitState(thread, Thread.State.WAITING);
        System.out.println("parked " + names(thread.getStackTrace()));
        LockSupport.unpark(thread);
        while (!isSpinning) {
            Thread.sleep(1);
        }
        System.out.println("running " + names(thread.getStackTrace()));
        isSpinning = false;
        thread.join();
        System.out.println(thread.getState() + " " + thread.getStackTrace().length);
    }

    static void interrupts() throws Exception {
        Object lock = new Object();
        for (Runnable body : List.<Runnable>of(() -> await(new CountDownLatch(1)), () -> {
            synchronized (lock) {
                try {
                    lock.wait();
                } catch (InterruptedException interrupted) {
                    System.out.println("wait " + Thread.interrupted() + " " + Thread.holdsLock(lock));
                }
            }
        })) {
            Thread thread = Thread.startVirtualThread(body);
            awaitState(thread, Thread.State.WAITING);
            thread.interrupt();
            thread.join();
        }
    }

    static class Slow {
        static final long VALUE = descend(3, "initialiser", 8);
    }

    static synchronized long locked() {
        LockSupport.parkNanos(1000);
        return descend(4, "locked", 8);
    }

    static void pins() throws Exception {
        Thread.startVirtualThread(() -> System.out.println("pinned " + Slow.VALUE + " " + locked())).join();
    }

    public static class Guest implements Runnable {
        public void run() {
            LockSupport.park();
            System.out.println("back in " + new Throwable().getStackTrace()[0].getClassName());
        }
    }

    /** Only a parked frame refers to the class. */
    static void keepsClassesLoaded() throws Exception {
        byte[] bytes = Guest.class.getResourceAsStream("VirtualThreads$Guest.class").readAllBytes();
        Thread thread = Thread.startVirtualThread(new FutureTask<>(() -> {
            ((Runnable) new ClassLoader(null) {
                Class<?> define() {
                    return defineClass(null, bytes, 0, bytes.length);
                }
            }.define().getConstructor().newInstance()).run();
            return null;
        }));
        awaitState(thread, Thread.State.WAITING);
        System.gc();
        LockSupport.unpark(thread);
        thread.join();
    }

    static void usesSockets() throws Exception {
        try (ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
                ExecutorService pool = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Future<Integer>> answers = new ArrayList<>();
            for (int i = 0; i < 20; i++) {
                int number = i;
                pool.submit(() -> {
                    try (Socket socket = server.accept()) {
                        socket.getOutputStream().write(2 * socket.getInputStream().read());
                    }
                    return null;
                });
                answers.add(pool.submit(() -> {
                    try (Socket socket = new Socket(server.getInetAddress(), server.getLocalPort())) {
                        socket.getOutputStream().write(number);
                        return socket.getInputStream().read();
                    }
                }));
            }
            int sum = 0;
            for (Future<Integer> answer : answers) {
                sum += answer.get();
            }
            System.out.println("sockets " + sum);
        }
    }

    static void overflow() {
        ScopedValue.where(NAME, "deep").run(VirtualThreads::overflow);
    }

    static void scopes() throws Exception {
        Runnable body = () -> ScopedValue.where(NAME, "outer").run(() -> {
            ScopedValue.where(NAME, "inner").run(() -> {
                Thread.yield();
                System.out.println(NAME.get());
            });
            try {
                overflow();
            } catch (StackOverflowError expected) {
                System.out.println("after overflow " + NAME.get());
            }
        });
        body.run();
        Thread.startVirtualThread(body).join();
        System.out.println("bound " + NAME.isBound());
    }

    static class Account {
        long balance;

        synchronized void add(CountDownLatch gate) {
            long old = balance;
            synchronized (this) {
                await(gate);
                Thread.yield();
            }
            balance = old + (Thread.holdsLock(this) ? 1 : 0);
        }
    }

    /** A monitor stays its owner's while that has no carrier. */
    static void parksInMonitors(int count) throws Exception {
        CountDownLatch gate = new CountDownLatch(1);
        List<Account> accounts = Stream.generate(Account::new).limit(count).toList();
        List<Thread> threads = new ArrayList<>();
        for (Account account : accounts) {
            threads.add(Thread.startVirtualThread(() -> account.add(gate)));
        }
        for (Thread thread : threads) {
            awaitState(thread, Thread.State.WAITING);
        }
        System.gc();
        System.out.println("few carriers " + (Thread.getAllStackTraces().size() < 100));
        for (int i = 0; i < 20; i++) {
            Account shared = accounts.get(i % 2);
            threads.add((i < 10 ? Thread.ofVirtual() : Thread.ofPlatform()).start(() -> {
                for (int round = 0; round < 50; round++) {
                    shared.add(gate);
                }
            }));
        }
        Thread.sleep(10);
        gate.countDown();
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println("balance " + accounts.stream().mapToLong(each -> each.balance).sum());
    }

    static int arrivals;

    /** More threads wait than there are carriers, and none can go on until all have run. */
    static void waitsInMonitors() {
        Object lock = new Object();
        Object held = new Object();
        CountDownLatch started = new CountDownLatch(40);
        try (ExecutorService pool = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 40; i++) {
                pool.submit(() -> {
                    started.countDown();
                    synchronized (held) {
                        started.await();
                    }
                    synchronized (lock) {
                        arrivals++;
                        lock.notifyAll();
                        while (arrivals < 40) {
                            lock.wait();
                        }
                    }
                    return null;
                });
            }
        }
        System.out.println("monitors " + arrivals);
    }
}
