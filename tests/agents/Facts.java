import java.io.Serializable;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Arrays;
import java.util.List;

/** Has facts.c print what JVMTI says, which must be what it says on HotSpot. */
public class Facts {
    static native void describeClass(Object type);
    static native void describeThread(Object thread);
    static native void describeMonitor(Object object);
    static native void nameMethod(Object method);
    static native void runAgent(Thread thread);
    static native void printEvents();
    static native boolean isContending(Thread thread);
    static native Object[] list(char kind, Object within);

    protected abstract static class Shape<T extends Number> implements Comparable<T>, Serializable {
        static final long SIDES = 3;
        private volatile List<T> corners;

        abstract double area(long scale, int offset);
        native void draw();
        static void nothing() {}

        public synchronized int compareTo(T other) {
            List<T> copy = corners;
            for (int i = 0; i < 3; i++) {
                assert copy != null;
            }
            return 0;
        }
    }

    static class Unlinked {}
    static class Broken { static int value = 1 / Integer.parseInt("0"); }
    static class Lock {}

    static boolean has(Object[] list, Object member) {
        return Arrays.asList(list).contains(member);
    }

    static void classes() throws Exception {
        Class.forName("Facts$Shape");
        try {
            Broken.value++;
        } catch (ExceptionInInitializerError expected) {
            describeClass(Broken.class);
        }
        for (Object type : List.of(Shape.class, Unlinked.class, Shape[][].class, int.class,
                                   void.class, long[].class, "no class")) {
            describeClass(type);
        }
        Runnable hidden = () -> {};
        for (Object loader : Arrays.asList(null, Facts.class.getClassLoader())) {
            for (Class<?> type : List.of(Object.class, Shape[][].class, int[].class, int.class,
                                         hidden.getClass(), sun.misc.Signal.class)) {
                System.out.print(has(list('c', loader), type) + " ");
            }
        }
        System.out.println(has(list('m', null), Facts.class.getModule()) + " "
                + Arrays.asList(list('m', null)).containsAll(ModuleLayer.boot().modules()));

        URL[] path = {Facts.class.getProtectionDomain().getCodeSource().getLocation()};
        nameMethod(new URLClassLoader(path, null).loadClass("Facts").getDeclaredMethod("classes"));
        System.gc();
        nameMethod(null);
    }

    static void await(Thread thread, Thread.State state) {
        while (thread.getState() != state || !isContending(thread)) {
            Thread.yield();
        }
    }

    static void visit(Lock lock) {
        synchronized (lock) {
            try {
                lock.wait(1);
                lock.wait();
            } catch (InterruptedException expected) {
                describeThread(null);
            }
        }
    }

    static synchronized void threads() throws Exception {
        ThreadGroup group = new ThreadGroup("guests");
        Lock lock = new Lock();
        Thread guest = new Thread(group, () -> visit(lock), "guest");
        describeThread(guest);
        synchronized (lock) {
            guest.start();
            await(guest, Thread.State.BLOCKED);
            synchronized (lock) {
                describeMonitor(lock);
            }
            describeThread(guest);
            describeThread(null);
        }
        await(guest, Thread.State.WAITING);
        describeThread(guest);
        System.out.println(list('t', group).length + " " + has(list('t', null), guest) + " "
                + has(list('g', group.getParent()), group) + " "
                + ((ThreadGroup) list('g', null)[0]).getName());
        guest.interrupt();
        guest.join();
        describeThread(guest);
        describeThread("no thread");
        describeMonitor(lock);
        printEvents();

        Thread agent = new Thread(group, "agent");
        runAgent(agent);
        System.out.println(has(list('t', null), agent) + " " + has(list('t', group), agent) + " "
                + Thread.getAllStackTraces().containsKey(agent));
        agent.interrupt();
        agent.join();
    }

    public static void main(String[] args) throws Exception {
        System.out.println(System.getProperty("colour"));
        classes();
        threads();
    }
}
