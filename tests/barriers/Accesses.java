import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import sun.misc.Unsafe;

/** Stores and loads references in every way there is, under the auditor collector. */
public class Accesses {
    static final int HIDDEN_LENGTH = 7777;
    static final int HOLDERS = 100;
    static final int ROUNDS = 3;

    static class Holder {
        Object plain = new Object();
        volatile Object shared = new Object();
        Object[] array = {new Object(), new Object(), new Object()};
        String[] strings = {new String(), new String()};
        AtomicReferenceArray<Object> atomic = new AtomicReferenceArray<>(array.clone());
        WeakReference<Object> weak;

        Object getPlain() { return plain; }
        void setPlain(Object value) { plain = value; }
    }

    interface Store {
        void run(Holder holder, Object value) throws Throwable;
    }

    interface Load {
        Object run(Holder holder) throws Throwable;
    }

    static Object plainStatic;
    static volatile Object sharedStatic;

    static final VarHandle PLAIN;
    static final Field FIELD;
    static final Unsafe UNSAFE;
    static final long REFERENT;

    static {
        try {
            PLAIN = MethodHandles.lookup().findVarHandle(Holder.class, "plain", Object.class);
            FIELD = Holder.class.getDeclaredField("plain");
            Field unsafe = Unsafe.class.getDeclaredField("theUnsafe");
            unsafe.setAccessible(true);
            UNSAFE = (Unsafe) unsafe.get(null);
            REFERENT = UNSAFE.objectFieldOffset(Reference.class.getDeclaredField("referent"));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static final List<Store> STORES = List.of(
        (holder, value) -> holder.plain = value,
        (holder, value) -> holder.plain = null,
        (holder, value) -> holder.setPlain(value),
        (holder, value) -> holder.shared = value,
        (holder, value) -> holder.array[1] = plainStatic = sharedStatic = value,
        (holder, value) -> Arrays.fill(holder.array, value),
        (holder, value) -> System.arraycopy(holder.array, 0, holder.array, 1, 2),
        (holder, value) -> System.arraycopy(new Object[] {new String()}, 0, holder.strings, 1, 1),
        (holder, value) -> Array.set(holder.array, 2, value),
        (holder, value) -> FIELD.set(holder, value),
        (holder, value) -> PLAIN.setRelease(holder, value),
        (holder, value) -> PLAIN.compareAndSet(holder, holder.plain, value),
        (holder, value) -> PLAIN.getAndSet(holder, value),
        (holder, value) -> holder.atomic.compareAndExchange(0, holder.atomic.get(0), value));

    static final List<Load> LOADS = List.of(
        holder -> holder.plain,
        holder -> holder.getPlain(),
        holder -> holder.shared,
        holder -> holder.array[0],
        holder -> plainStatic,
        holder -> Array.get(holder.array, 0),
        holder -> FIELD.get(holder),
        holder -> PLAIN.getAcquire(holder));

    static final List<Load> WEAK_READS = List.of(
        holder -> holder.weak.get(),
        holder -> UNSAFE.getObject(holder.weak, REFERENT),
        holder -> UNSAFE.getObjectVolatile(holder.weak, REFERENT));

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

    static int countUnhidden(List<Load> loads) throws Throwable {
        Holder holder = new Holder();
        Object hidden = new byte[HIDDEN_LENGTH];
        int count = 0;

        holder.plain = holder.shared = holder.array[0] = plainStatic = hidden;
        holder.weak = new WeakReference<>(hidden);
        for (Load load : loads) {
            for (int i = 0; i < ROUNDS * HOLDERS; i++) {
                count += load.run(holder) == null ? 0 : 1;
            }
        }
        return count;
    }

    public static void main(String[] args) throws Throwable {
        for (int round = 0; round < ROUNDS; round++) {
            store();
        }
        System.out.println("weak reads missed: " + countUnhidden(WEAK_READS));
        System.out.println("loads missed: " + countUnhidden(LOADS));
    }
}
