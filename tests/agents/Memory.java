import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;

/** Uses memory.c as a memory tool would. "graph" prints a small graph; "tool" checks itself. */
public class Memory {
    static final int FREED = 0, STARTS = 1, ENDS = 2, SAMPLES = 3, BYTES = 4, BY_VM = 5, FAILED = 6;

    static native long tag(Object object, long tag);
    static native Object find(long tag);
    static native void walk(Class<?> base);
    static native int count(Class<?> type, boolean follows);
    static native int findHolders(Class<?> type);
    static native void sample(int interval);
    static native void collect();
    static native long read(int number);

    interface Sized { int SIZE = 4; }
    interface Named extends Sized {}

    static class Base implements Named {
        static long made = 17;
        int weight = 5;
        Object first;
    }

    static class Derived extends Base implements Sized {
        static Object kept;
        Object second;
        long height = 1L << 40;
    }

    static class Item {
        final int number;

        Item(int number) {
            this.number = number;
        }
    }

    static Object sink;

    static <T> T tagged(T object, long tag) {
        tag(object, tag);
        return object;
    }

    static void build() {
        Derived top = tagged(new Derived(), 1);
        Base base = tagged(new Base(), 2);
        top.first = top;
        top.second = tagged(new Object[] {null, base, tagged(new String("caf\u20ac"), 3)}, 4);
        base.first = tagged(new WeakReference<>(top), 5);
        Derived.kept = top;
        tagged(Base.class, 101);
        tagged(Derived.class, 102);
        tagged(Named.class, 103);
    }

    static void graph() {
        build();
        short[] local = tagged(new short[] {1, 2, 3}, 6);
        walk(Base.class);
        Reference.reachabilityFence(local);
    }

    static void require(boolean condition, String what) {
        if (!condition) {
            throw new AssertionError(what);
        }
    }

    /** Garbage between the walks lets a concurrent collector be at any point of its cycle. */
    static void walkWhileCollecting() {
        Item[] items = new Item[2000];
        for (int i = 0; i < items.length; i++) {
            items[i] = new Item(i);
            sink = new byte[500];
        }
        for (int round = 1; round <= 24; round++) {
            for (int i = 0; i < 3000; i++) {
                sink = new byte[500];
            }
            require(count(Item.class, round % 2 == 0) == items.length, "each is met once");
            for (int i = 0; i < items.length; i++) {
                require(items[i].number == i && tag(items[i], -1) == round, "tags follow objects");
            }
        }
        require(tag(items[7], 1000) == 24 && tag(items[8], 0) == 24, "tags change");
        require(find(1000) == items[7] && find(999) == null, "an object is found by its tag");
        require(read(FREED) == 0, "nothing is freed early");
        Reference.reachabilityFence(items);
    }

    static long sampleArrays(int interval, int count) {
        sample(interval);
        for (int i = 0; i < count; i++) {
            long[] array = new long[14];
            require(array[0] == 0 && array[1] == 0 && array[13] == 0, "a new array is zeroed");
            array[0] = array[1] = array[13] = i;
            sink = array;
        }
        require(read(BYTES) == 128 * read(SAMPLES), "samples have their sizes");
        return read(SAMPLES);
    }

    static void tool() {
        walkWhileCollecting();
        collect();
        require(read(FREED) == 1998 * 24 + 1000, "each tag is freed once: " + read(FREED));
        require(read(STARTS) > 0 && read(ENDS) > 0, "pauses are told");

        require(sampleArrays(0, 700) == 700, "an interval of 0 samples everything");
        long samples = sampleArrays(128 * 200, 200_000);
        require(samples > 850 && samples < 1150, "about 1000 samples: " + samples);

        long before = read(BY_VM);
        sink = ((Item[]) Array.newInstance(Item.class, 3)).clone();
        sink = new Item[4];
        require(read(BY_VM) == before + 2, "reflection and clone() allocate unseen");
        try {
            sink = new byte[1 << 30];
        } catch (OutOfMemoryError expected) {
            System.out.println("exhausted " + read(FAILED));
        }
    }

    public static void main(String[] args) {
        if (args[0].equals("graph")) {
            graph();
        } else {
            tool();
        }
    }
}
