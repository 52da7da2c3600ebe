// Which ways of making an object make it finalizable: those that finish Object's constructor, and
// clone. Each is repeated until it is compiled.
import java.io.*;
import java.lang.invoke.*;
import java.util.*;
import java.util.concurrent.atomic.AtomicInteger;

public class Finalizable {
    static final int ROUNDS = 600;
    static final AtomicInteger finalized = new AtomicInteger();

    static native Object allocate(Class<?> type);
    static native void construct(Object object, Class<?> as);

    static class Plain implements Cloneable, Serializable {
        Plain(boolean throwsLate) { if (throwsLate) throw new IllegalStateException(); }
        Object copy() throws Exception { return clone(); }
    }

    static class Mortal extends Plain {
        Mortal() { super(false); }
        Mortal(boolean throwsEarly, boolean throwsLate) { super(refuse(throwsEarly) || throwsLate); }
        @Override protected void finalize() { finalized.incrementAndGet(); }
    }

    static boolean refuse(boolean really) {
        if (really) throw new IllegalStateException();
        return false;
    }

    static final MethodHandle CONSTRUCTOR = findConstructor();

    static MethodHandle findConstructor() {
        try {
            return MethodHandles.lookup().findConstructor(
                    Mortal.class, MethodType.methodType(void.class, boolean.class, boolean.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    interface Way { void run() throws Throwable; }

    static void repeat(Way way) throws Throwable {
        for (int i = 0; i < ROUNDS; i++) {
            try {
                way.run();
            } catch (IllegalStateException | java.lang.reflect.InvocationTargetException expected) { }
        }
    }

    static void count(String name, Way way) throws Throwable {
        repeat(way);
        for (int i = 0; i < 3; i++) {
            System.gc();
            System.runFinalization();
        }
        Thread.sleep(10);
        System.out.println(name + " " + Math.round(finalized.getAndSet(0) * 10f / ROUNDS) / 10f);
    }

    public static void main(String[] args) throws Throwable {
        System.load(args[0]);
        var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        var unsafe = (sun.misc.Unsafe) field.get(null);
        var reflected = Mortal.class.getDeclaredConstructor(boolean.class, boolean.class);
        Mortal original = (Mortal) unsafe.allocateInstance(Mortal.class);
        var bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject(original);

        count("no finalizer", () -> new Plain(false));
        count("new", () -> new Mortal());
        count("argument throws", () -> new Mortal(refuse(true), false));
        count("throws before Object's constructor", () -> new Mortal(true, false));
        count("throws after it", () -> new Mortal(false, true));
        count("reflection", () -> reflected.newInstance(false, false));
        count("reflection throws", () -> reflected.newInstance(true, false));
        count("handle", () -> { Mortal made = (Mortal) CONSTRUCTOR.invokeExact(false, false); });
        count("handle throws", () -> { Mortal made = (Mortal) CONSTRUCTOR.invokeExact(true, false); });
        count("allocateInstance", () -> unsafe.allocateInstance(Mortal.class));
        count("AllocObject", () -> allocate(Mortal.class));
        count("AllocObject, constructed", () -> construct(allocate(Mortal.class), Mortal.class));
        count("AllocObject, constructed as Object", () -> construct(allocate(Mortal.class), Object.class));
        count("clone", original::copy);
        count("read", () -> new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject());
    }
}
