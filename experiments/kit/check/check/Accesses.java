package check;

import static check.Exercise.require;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Random;

/**
 * Each way in which a program can read or write a reference, as petri/access.h lists them. Every
 * way works on holders that have had time to grow old or to move, and leaves in them the only
 * reference to a new object, which a later turn expects to find.
 */
final class Accesses {
    private static final int ELEMENTS = 12;
    private static final String CONSTANT = "a constant";

    private static final VarHandle ELEMENT = MethodHandles.arrayElementVarHandle(Item[].class);
    private static final VarHandle FIELD;
    private static final Field REFLECTED;

    static {
        try {
            FIELD = MethodHandles.lookup().findVarHandle(Holder.class, "item", Item.class);
            REFLECTED = Holder.class.getDeclaredField("item");
        } catch (ReflectiveOperationException impossible) {
            throw new AssertionError(impossible);
        }
    }

    private static final class Item {
        final int id;

        Item(int id) {
            this.id = id;
        }
    }

    /** Its field, its array's elements and its reference all lead to items with its id. */
    private static final class Holder implements Cloneable {
        int id;
        String way = "a plain store"; // that wrote it last
        Item item = new Item(0);
        Item[] items = new Item[ELEMENTS];
        Reference<Item> reference = new WeakReference<>(item);
        String name = "0".intern();
        final String constant = CONSTANT;
        final Class<?> type = Item.class;

        Holder() {
            Arrays.fill(items, item);
        }

        @Override
        protected Holder clone() throws CloneNotSupportedException {
            return (Holder) super.clone();
        }

        void expect(boolean condition, String what) {
            if (!condition) {
                require(false, what + ", after " + way);
            }
        }
    }

    private final Holder[] holders;

    Accesses(int count) {
        holders = new Holder[count];
        for (int i = 0; i < count; i++) {
            holders[i] = new Holder();
        }
    }

    private static Item read(Holder holder, int way) throws IllegalAccessException {
        return switch (way) {
            case 0 -> (Item) FIELD.getVolatile(holder);
            case 1 -> (Item) FIELD.getAcquire(holder);
            case 2 -> (Item) REFLECTED.get(holder);
            // This fails, and gives what the slot holds.
            case 3 -> (Item) FIELD.compareAndExchange(holder, (Item) null, (Item) null);
            default -> holder.item;
        };
    }

    private static void check(Holder holder, Item item, int index) {
        holder.expect(item.id == holder.id && item == holder.item, "a field is stale");
        holder.expect(((Item) ELEMENT.getVolatile(holder.items, index)).id == holder.id
                && ((Item) Array.get(holder.items, index)).id == holder.id, "an element is stale");
        holder.expect(holder.reference.refersTo(item), "refersTo() does not know a live referent");
        holder.expect(holder.reference.get() == item || holder.reference instanceof PhantomReference,
                "a reference has lost a live referent");
        holder.expect(Integer.toString(holder.id).intern() == holder.name,
                "a string is interned twice");
        holder.expect(holder.constant == CONSTANT && holder.type == Item.class
                && holder.type == item.getClass(), "a constant is stale");
    }

    private static String writeField(Holder holder, Item old, Item item, int way)
            throws IllegalAccessException {
        switch (way) {
            case 0:
                holder.expect(FIELD.compareAndSet(holder, old, item), "a compare-and-swap fails");
                return "a compare-and-swap";
            case 1:
                holder.expect((Item) FIELD.getAndSet(holder, item) == old, "an exchange is stale");
                return "an exchange";
            case 2:
                FIELD.setVolatile(holder, item);
                return "a volatile store";
            case 3:
                REFLECTED.set(holder, item);
                return "a store by reflection";
            default:
                holder.item = item;
                return "a plain store";
        }
    }

    private static String writeElements(Holder holder, Item item, int way) {
        Item[] items = holder.items;
        switch (way) {
            case 0:
                for (int i = 0; i < ELEMENTS; i++) {
                    holder.expect(ELEMENT.compareAndSet(items, i, items[i], item),
                            "a compare-and-swap of an element fails");
                }
                return " and a compare-and-swap of elements";
            case 1:
                Item[] source = new Item[ELEMENTS];
                Arrays.fill(source, item);
                System.arraycopy(source, 0, items, 0, ELEMENTS);
                return " and a copy of a range";
            case 2:
                items[0] = item;
                for (int done = 1; done < ELEMENTS; done++) {
                    System.arraycopy(items, 0, items, 1, done);
                }
                return " and copies within an array";
            default:
                Arrays.fill(items, item);
                return " and a fill";
        }
    }

    private static Holder duplicate(Holder holder, int way) throws CloneNotSupportedException {
        Holder copy = holder.clone();
        copy.items = way == 0 ? holder.items.clone() : Arrays.copyOf(holder.items, ELEMENTS);
        copy.way = "a clone";
        return copy;
    }

    private static void rewrite(Holder holder, Item old, Random random, int id)
            throws IllegalAccessException {
        Item item = new Item(id);
        holder.way = writeField(holder, old, item, random.nextInt(5))
                .concat(writeElements(holder, new Item(id), random.nextInt(4)));
        holder.id = id;
        holder.name = Integer.toString(id).intern();
        holder.reference.clear();
        holder.expect(holder.reference.refersTo(null), "a cleared reference has a referent");
        holder.reference = switch (random.nextInt(3)) {
            case 0 -> new WeakReference<>(item);
            case 1 -> new SoftReference<>(item);
            default -> new PhantomReference<>(item, null);
        };
    }

    void tryOne(Random random, int id) {
        // The later holders are seldom visited, and so see many collections in between.
        int index = random.nextInt(1 + random.nextInt(1 + random.nextInt(holders.length)));
        Holder holder = holders[index];
        try {
            Item item = read(holder, random.nextInt(5));
            check(holder, item, random.nextInt(ELEMENTS));
            if (random.nextInt(16) == 0) {
                holders[index] = duplicate(holder, random.nextInt(2));
            } else {
                rewrite(holder, item, random, id);
            }
        } catch (ReflectiveOperationException | CloneNotSupportedException impossible) {
            throw new AssertionError(impossible);
        }
    }
}
