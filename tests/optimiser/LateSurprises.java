import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;

/**
 * Each case runs until it is compiled, and then meets what the compiler assumed away, or an edge of
 * an intrinsic. It prints a hash of all its results and exceptions.
 */
public class LateSurprises {
    interface Case {
        Object run(int round, boolean late) throws Throwable;
    }

    static final class Cell implements Cloneable {
        int value;
        byte small;
        Cell next;

        Cell copy() throws CloneNotSupportedException {
            return (Cell) clone();
        }
    }

    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 1));
    static final MethodHandle THROUGH_SITE = SITE.dynamicInvoker();
    static final VarHandle LONGS = MethodHandles.arrayElementVarHandle(long[].class);
    static final VarHandle OBJECTS = MethodHandles.arrayElementVarHandle(Object[].class);
    static final VarHandle INTS_IN_BYTES =
        MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    static final Class<?>[] CLASSES = {
        String.class, int.class, int[].class, Runnable.class, Object.class, void.class, Object[].class,
    };
    static final int[] EDGES = { 0, 1, -1, 6, 7, -7, 8, Integer.MAX_VALUE, Integer.MIN_VALUE };
    static final int[] NUMBERS = { 3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8 };

    static void check(String name, Case body) {
        long hash = 0;
        for (int round = 0; round < 600; round++) {
            Object result;
            try {
                result = body.run(round, round >= 300 && round % 3 != 0);
            } catch (Throwable e) {
                result = e.getClass();
            }
            hash = hash * 31 + Arrays.deepToString(new Object[] { result }).hashCode();
        }
        System.out.println(name + " " + hash);
    }

    static int edge(int round) {
        return EDGES[round % EDGES.length];
    }

    static Object rebuildNestedObjects(int round, boolean late) {
        Cell outer = new Cell();
        outer.next = new Cell();
        long[] totals = new long[2];
        synchronized (outer.next) {
            for (int i = 0; i < 5; i++) {
                outer.next.value += i;
                outer.small += 100;
                totals[1] += round;
            }
            if (late) {
                return Thread.holdsLock(outer.next) + " " + outer.small + Arrays.toString(totals);
            }
        }
        return outer.next.value + outer.small + totals[1];
    }

    /** Small numbers must come back as the cached boxes, and others as boxes of their own. */
    static Object rebuildBoxes(int round, boolean late) {
        int number = round % 5 == 0 ? edge(round / 5) : round % 7 * 43 - 129 + round % 2;
        Integer narrow = number;
        Long wide = (long) number << round % 11 / 10 * 32;
        Object[] both = { narrow, wide };
        if (late) {
            return new Object[] {
                both, both[0] == narrow, narrow == Integer.valueOf(number), wide == Long.valueOf(wide),
            };
        }
        return narrow + wide + (Integer.valueOf(number + 1) == Integer.valueOf(number + 1) ? 1 : 0);
    }

    static Object leaveRangeMidway(int round, boolean late) {
        int[] seen = new int[12];
        try {
            for (int i = late ? round % 4 - 1 : 0; i <= (late ? 12 : 10); i += 2) {
                seen[i + 1] = NUMBERS[10 - i];
            }
        } catch (ArrayIndexOutOfBoundsException e) {
            seen[0] = -1;
        }
        return seen;
    }

    static Object overflowCounter(int round, boolean late) {
        int limit = late ? Integer.MAX_VALUE : 100;
        int steps = 0;
        for (int i = limit - 20; i <= limit && steps < 30; i += 3) {
            steps += i < 0 ? 2 : 1;
        }
        return steps;
    }

    static Object guardInvariantLoads(int round, boolean late) {
        Object maybe = late ? (round % 2 == 0 ? null : "text") : new Cell();
        int[] array = new int[late ? 0 : 9];
        int sum = 0;
        for (int i = 0; i < (late ? round % 2 : 9); i++) {
            sum += (maybe instanceof Cell ? ((Cell) maybe).value : 1) + (i < array.length ? array[8] : 2);
        }
        return sum;
    }

    static Object divideByConstants(int round, boolean late) {
        int x = edge(round) + round / 200;
        long y = (long) x << (round % 33);
        return new long[] {
            x / 7, x % 7, x / -8, x % 8, x / Integer.MAX_VALUE, x % Integer.MIN_VALUE, x / -1, y / 7, y % -10,
            y / 16, y % Long.MAX_VALUE, y / 1000000007, Double.doubleToLongBits(x % (double) edge(round / 9)),
        };
    }

    static Object retargetCallSite(int round, boolean late) throws Throwable {
        int before = (int) THROUGH_SITE.invokeExact();
        if (round % 100 == 99) {
            SITE.setTarget(MethodHandles.constant(int.class, round));
        }
        return before * 1000 + (int) THROUGH_SITE.invokeExact();
    }

    static Object useVarHandles(int round, boolean late) {
        long[] longs = { round, 2 };
        Object[] objects = late ? new String[2] : new Object[2];
        byte[] bytes = { 1, 2, 3, -4, 5, 6, 7, 8 };
        return new Object[] {
            (long) LONGS.getAndAdd(longs, 0, 5L), (boolean) LONGS.compareAndSet(longs, 0, 10L, 0L), longs,
            (int) INTS_IN_BYTES.get(bytes, late ? round % 7 : 1),
            (Object) OBJECTS.compareAndExchange(objects, 1, null, round % 2 == 0 ? "x" : (Object) round), objects,
        };
    }

    static Object askClasses(int round, boolean late) {
        Class<?> type = CLASSES[round % CLASSES.length];
        Object value = round % 4 == 0 ? null : round % 4 == 1 ? "text" : NUMBERS;
        return new Object[] {
            type.isArray(), type.isPrimitive(), type.isInterface(), type.getSuperclass(), type.isInstance(value),
            type.isAssignableFrom(CLASSES[round / 7 % CLASSES.length]),
            Array.newInstance(late ? type : String.class, late && type != void.class ? round % 5 - 1 : 1).getClass(),
            Array.getLength(late ? value : NUMBERS), String.class.cast(late ? value : "text"),
        };
    }

    static Object copyArrays(int round, boolean late) throws CloneNotSupportedException {
        int[] numbers = NUMBERS.clone();
        Cell cell = new Cell();
        cell.value = numbers[2];
        System.arraycopy(numbers, late ? edge(round) : 0, numbers, late ? edge(round / 9) : 1,
            late ? edge(round / 81) : 5);
        return new Object[] { numbers, numbers[2], cell.copy().value, Objects.checkIndex(round % 13, late ? 9 : 13) };
    }

    static Object compareStrings(int round, boolean late) {
        StringBuilder text = new StringBuilder((late ? "\u20ac" : "a").repeat(round % 19 + 1));
        String before = text.toString();
        text.setCharAt(round / 19 % text.length(), round % 5 == 0 ? text.charAt(0) : 'b');
        return before.equals(text.toString()) + " " + before.equals(before.substring(1));
    }

    static Object catchThroughFrames(int round, boolean late) {
        int steps = 0;
        for (int i = 0; i < 4; i++) {
            try {
                steps += divideLocked(round, late ? i : 1);
            } catch (IllegalStateException e) {
                steps += 1000;
            } finally {
                steps++;
            }
        }
        return steps + " " + Thread.holdsLock(LateSurprises.class);
    }

    static synchronized int divideLocked(int a, int b) {
        try {
            return a / b;
        } catch (ArithmeticException e) {
            throw new IllegalStateException();
        }
    }

    /** The first loop to get hot is the innermost, and the outer ones can skip it. */
    static long enterNestedLoops() {
        long sum = 0;
        for (int i = 0; i < 6; i++) {
            rows:
            for (int j = 0; j < 6; j++) {
                for (int k = 0; (i + j) % 3 != 1 && k < 500; k++) {
                    sum = sum * 3 + k;
                    if (sum % 1009 == 0) {
                        continue rows;
                    }
                }
                sum ^= j;
            }
        }
        return sum;
    }

    public static void main(String[] args) {
        check("nested objects", LateSurprises::rebuildNestedObjects);
        check("boxes", LateSurprises::rebuildBoxes);
        check("range", LateSurprises::leaveRangeMidway);
        check("overflow", LateSurprises::overflowCounter);
        check("invariant loads", LateSurprises::guardInvariantLoads);
        check("division", LateSurprises::divideByConstants);
        check("call site", LateSurprises::retargetCallSite);
        check("var handles", LateSurprises::useVarHandles);
        check("classes", LateSurprises::askClasses);
        check("copies", LateSurprises::copyArrays);
        check("strings", LateSurprises::compareStrings);
        check("exceptions", LateSurprises::catchThroughFrames);
        System.out.println("nested loops " + enterNestedLoops());
    }
}
