import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicReferenceArray;
import sun.misc.Unsafe;

/** Touches references in every way there is, under the auditor collector. Takes the JNI library. */
public class Accesses {
    static final int STALE_LENGTH = 77;
    static final int WEAKLY_STALE_LENGTH = 78;
    static final int HOLDERS = 100;
    static final int ROUNDS = 3;

    static class Holder implements Cloneable {
        Object plain = new Object();
        volatile Object shared = new Object();
        Object[] array = new Object[9];
        String[] strings = {new String(), new String()};
        AtomicReferenceArray<Object> atomic = new AtomicReferenceArray<>(new Object[] {new Object()});
        WeakReference<Object> weak;

        Holder() { Arrays.setAll(array, i -> new Object()); }
        Object getPlain() { return plain; }
        void setPlain(Object value) { plain = value; }
        Holder copy() throws CloneNotSupportedException { return (Holder) clone(); }
    }

    interface Store {
        void run(Holder holder, Object value) throws Throwable;
    }

    /** Whether it finds the object, where the holder's slots have a stale reference to it. */
    interface Read {
        boolean finds(Holder holder, Object object) throws Throwable;
    }

    static Object plainStatic;
    static volatile Object sharedStatic;

    static final VarHandle PLAIN;
    static final VarHandle ELEMENT = MethodHandles.arrayElementVarHandle(Object[].class);
    static final MethodHandle GETTER, SETTER;
    static final Field FIELD, STATIC_FIELD, REFERENT_FIELD;
    static final Unsafe UNSAFE;
    static final long OFFSET, REFERENT;

    static {
        try {
            PLAIN = MethodHandles.lookup().findVarHandle(Holder.class, "plain", Object.class);
            GETTER = MethodHandles.lookup().findGetter(Holder.class, "plain", Object.class);
            SETTER = MethodHandles.lookup().findSetter(Holder.class, "plain", Object.class);
            FIELD = Holder.class.getDeclaredField("plain");
            STATIC_FIELD = Accesses.class.getDeclaredField("plainStatic");
            REFERENT_FIELD = Reference.class.getDeclaredField("referent");
            REFERENT_FIELD.setAccessible(true);
            Field unsafe = Unsafe.class.getDeclaredField("theUnsafe");
            unsafe.setAccessible(true);
            UNSAFE = (Unsafe) unsafe.get(null);
            OFFSET = UNSAFE.objectFieldOffset(FIELD);
            REFERENT = UNSAFE.objectFieldOffset(REFERENT_FIELD);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static native Object getField(Holder holder);
    static native void setField(Holder holder, Object value);
    static native Object getStatic();
    static native Object getElement(Object[] array);
    static native void setElement(Object[] array, Object value);
    static native Object getReferent(Reference<?> reference);
    static native Object readWeakly(Object value);

    static final List<Store> STORES = List.of(
        (holder, value) -> holder.plain = value,
        (holder, value) -> holder.plain = null,
        (holder, value) -> holder.setPlain(value),
        (holder, value) -> holder.shared = value,
        (holder, value) -> holder.array[1] = plainStatic = sharedStatic = value,
        (holder, value) -> Arrays.fill(holder.array, value),
        (holder, value) -> System.arraycopy(holder.array, 0, holder.array, 1, 2),
        (holder, value) -> System.arraycopy(holder.array, 1, holder.array, 0, holder.array.length - 1),
        (holder, value) -> System.arraycopy(new Object[] {new String()}, 0, holder.strings, 1, 1),
        (holder, value) -> Array.set(holder.array, 2, value),
        (holder, value) -> { FIELD.set(holder, value); STATIC_FIELD.set(null, value); },
        (holder, value) -> { SETTER.invokeExact(holder, value); },
        (holder, value) -> PLAIN.setRelease(holder, value),
        (holder, value) -> PLAIN.compareAndSet(holder, holder.plain, value),
        (holder, value) -> PLAIN.getAndSet(holder, value),
        (holder, value) -> ELEMENT.setVolatile(holder.array, 3, value),
        (holder, value) -> holder.atomic.compareAndExchange(0, holder.atomic.get(0), value),
        (holder, value) -> UNSAFE.putObject(holder, OFFSET, value),
        (holder, value) -> UNSAFE.putObjectVolatile(holder, OFFSET, value),
        (holder, value) -> UNSAFE.compareAndSwapObject(holder, OFFSET, holder.plain, value),
        (holder, value) -> UNSAFE.getAndSetObject(holder, OFFSET, value),
        (holder, value) -> setField(holder, value),
        (holder, value) -> setElement(holder.array, value));

    /** Looks at the slot's bits, since a load would forward what a copy had left stale. */
    static boolean holds(Object holder, long offset, Object object) {
        return UNSAFE.getInt(holder, offset) == UNSAFE.getInt(new Object[] {object}, Unsafe.ARRAY_OBJECT_BASE_OFFSET);
    }

    static boolean startsWith(Object[] array, Object object) {
        return holds(array, Unsafe.ARRAY_OBJECT_BASE_OFFSET, object);
    }

    static Object[] copyInto(Object[] target, Object[] source, int count) {
        System.arraycopy(source, 0, target, 0, count);
        return target;
    }

    static final List<Read> LOADS = List.of(
        (holder, object) -> holder.plain == object,
        (holder, object) -> holder.getPlain() == object,
        (holder, object) -> holder.shared == object,
        (holder, object) -> holder.array[0] == object,
        (holder, object) -> plainStatic == object,
        (holder, object) -> sharedStatic == object,
        (holder, object) -> Array.get(holder.array, 0) == object,
        (holder, object) -> FIELD.get(holder) == object,
        (holder, object) -> STATIC_FIELD.get(null) == object,
        (holder, object) -> (Object) GETTER.invokeExact(holder) == object,
        (holder, object) -> PLAIN.getAcquire(holder) == object,
        (holder, object) -> PLAIN.compareAndSet(holder, object, object),
        (holder, object) -> PLAIN.compareAndExchange(holder, object, null) == object && holder.plain == null,
        (holder, object) -> PLAIN.compareAndExchange(holder, holder, null) == object && holder.plain != null,
        (holder, object) -> PLAIN.getAndSet(holder, null) == object,
        (holder, object) -> ELEMENT.compareAndSet(holder.array, 0, object, null),
        (holder, object) -> UNSAFE.getObject(holder, OFFSET) == object,
        (holder, object) -> UNSAFE.compareAndSwapObject(holder, OFFSET, object, null),
        (holder, object) -> UNSAFE.getAndSetObject(holder, OFFSET, null) == object,
        (holder, object) -> getField(holder) == object,
        (holder, object) -> getStatic() == object,
        (holder, object) -> getElement(holder.array) == object,
        (holder, object) -> holder.weak.refersTo(object),
        (holder, object) -> holds(holder.copy(), OFFSET, object),
        (holder, object) -> startsWith(holder.array.clone(), object),
        (holder, object) -> startsWith(Arrays.copyOf(holder.array, 20), object),
        (holder, object) -> startsWith(copyInto(new Object[1], holder.array, 1), object),
        (holder, object) -> {
            try {
                return startsWith(copyInto(new String[1], holder.array, 1), object);
            } catch (ArrayStoreException e) {
                return false;
            }
        });

    static final List<Read> WEAK_READS = List.of(
        (holder, object) -> holder.weak.get() == object,
        (holder, object) -> !holder.weak.refersTo(object), // It must keep nothing alive.
        (holder, object) -> REFERENT_FIELD.get(holder.weak) == object,
        (holder, object) -> UNSAFE.getObject(holder.weak, REFERENT) == object,
        (holder, object) -> UNSAFE.getObjectVolatile(holder.weak, REFERENT) == object,
        (holder, object) -> getReferent(holder.weak) == object,
        (holder, object) -> readWeakly(holder.plain) == object);

    static void store() throws Throwable {
        Holder[] holders = new Holder[STORES.size() * HOLDERS];
        Arrays.setAll(holders, i -> new Holder());
        System.gc();
        for (int i = 0; i < holders.length; i++) {
            STORES.get(i / HOLDERS).run(holders[i], new Object());
        }
        System.out.print("after " + holders.length + " stores: ");
        System.out.flush();
        System.gc();
    }

    static Holder prepare(Object object, int length) {
        Holder holder = new Holder();
        Object[] stale = new Object[length];

        stale[0] = object;
        holder.plain = holder.shared = holder.array[0] = plainStatic = sharedStatic = stale;
        holder.weak = new WeakReference<>(stale);
        return holder;
    }

    /** The numbers of the reads that missed the barrier. */
    static String findMisses(List<Read> reads, int length) throws Throwable {
        var misses = new TreeSet<Integer>();
        Object object = new String();

        for (int i = 0; i < reads.size() * ROUNDS * HOLDERS; i++) {
            Holder holder = prepare(object, length);
            VarHandle.fullFence(); // Or a compiled read could take the value that was stored.
            if (!reads.get(i % reads.size()).finds(holder, object)) misses.add(i % reads.size());
        }
        return misses.size() == reads.size() ? "all" : misses.toString();
    }

    public static void main(String[] args) throws Throwable {
        System.load(args[0]);
        for (int round = 0; round < ROUNDS; round++) {
            store();
        }
        System.out.println("weak reads missed: " + findMisses(WEAK_READS, WEAKLY_STALE_LENGTH));
        System.out.println("loads missed: " + findMisses(LOADS, STALE_LENGTH));
    }
}
