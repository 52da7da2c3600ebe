import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.*;
import java.nio.file.Path;
import java.util.*;

/** Calls the functions of foreign.c, and is called back. */
public class Foreign {
    static final Linker LINKER = Linker.nativeLinker();
    static final Arena ARENA = Arena.global();
    static SymbolLookup library;
    static int callbacks;

    /** Often enough for the call to be compiled. Each time must give what the first did. */
    static String repeat(Call call) throws Throwable {
        String first = String.valueOf(call.make());
        for (int i = 0; i < 400; i++) {
            String next = String.valueOf(call.make());
            if (!next.equals(first)) return first + " and then " + next;
        }
        return first;
    }

    interface Call {
        Object make() throws Throwable;
    }

    static MethodHandle link(String name, FunctionDescriptor type, Linker.Option... options) {
        return LINKER.downcallHandle(library.find(name).orElseThrow(), type, options);
    }

    static MemorySegment stub(String name, FunctionDescriptor type) throws Exception {
        return LINKER.upcallStub(MethodHandles.lookup().findStatic(Foreign.class, name,
                type.toMethodType()), type, ARENA);
    }

    static MemorySegment reverse(MemorySegment pair) {
        if (callbacks++ % 200 == 0) System.gc();
        int[] words = pair.toArray(JAVA_INT);
        MemorySegment result = ARENA.allocate(pair.byteSize(), 8);
        for (int i = 0; i < words.length; i++) {
            result.setAtIndex(JAVA_INT, i, words[words.length - 1 - i]);
        }
        return result;
    }

    static void passStructure(String name, MemoryLayout layout) throws Throwable {
        MemorySegment pair = ARENA.allocate(layout);
        for (int i = 0; i < layout.byteSize() / 4; i++) {
            pair.setAtIndex(JAVA_INT, i, 0x40100000 + 0x1111 * i);
        }
        MethodHandle function = link(name, FunctionDescriptor.of(layout, layout, ADDRESS));
        MemorySegment callback = stub("reverse", FunctionDescriptor.of(layout, layout));
        System.out.println(name + " " + repeat(() -> Arrays.toString(((MemorySegment) function.invoke(ARENA, pair, callback)).toArray(JAVA_INT))));
    }

    static float many(byte a, short b, int c, long d, long e, long f, int g, long h, float i,
            double j, double k, double l, double m, double n, double o, double p, float q) {
        System.out.println(List.of(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q));
        return i + q;
    }

    static MemorySegment greet(MemorySegment unused) {
        System.out.println("on a daemon " + Thread.currentThread().isDaemon());
        return MemorySegment.NULL;
    }

    public static void main(String[] arguments) throws Throwable {
        library = SymbolLookup.libraryLookup(Path.of(arguments[0]), ARENA);
        passStructure("integers", MemoryLayout.structLayout(JAVA_LONG, JAVA_LONG));
        passStructure("integers", MemoryLayout.unionLayout(MemoryLayout.sequenceLayout(2, JAVA_LONG), JAVA_DOUBLE));
        passStructure("floats", MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_DOUBLE));
        passStructure("integer_float", MemoryLayout.structLayout(JAVA_LONG, JAVA_DOUBLE));
        passStructure("float_integer", MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_LONG));
        passStructure("small", MemoryLayout.structLayout(JAVA_INT, JAVA_FLOAT));
        passStructure("large", MemoryLayout.structLayout(JAVA_LONG, JAVA_DOUBLE, MemoryLayout.sequenceLayout(3, JAVA_LONG)));

        FunctionDescriptor many = FunctionDescriptor.of(JAVA_FLOAT, JAVA_BYTE, JAVA_SHORT, JAVA_INT,
                JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_LONG, JAVA_FLOAT, JAVA_DOUBLE, JAVA_DOUBLE,
                JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_FLOAT);
        System.out.println(link("many", many.appendArgumentLayouts(ADDRESS)).invoke((byte) -1, (short) -2,
                -3, -4L << 40, 5L, 6L, -7, 8L, 9.5f, 10.0, 11.0, 12.0, 13.0, 14.0, 15.0, 16.0, 17.5f,
                stub("many", many)));

        MethodHandle sum = link("sum", FunctionDescriptor.of(JAVA_DOUBLE, JAVA_INT, JAVA_DOUBLE, JAVA_DOUBLE),
                Linker.Option.firstVariadicArg(1));
        double total = 0;
        for (int i = 0; i < 50_000; i++) {
            total += (double) sum.invokeExact(2, 0.5, (double) i);
        }
        System.out.println("variadic " + total);

        MemorySegment state = ARENA.allocate(Linker.Option.captureStateLayout());
        MethodHandle fail = link("fail", FunctionDescriptor.of(JAVA_INT, JAVA_INT), Linker.Option.captureCallState("errno"));
        System.out.println(repeat(() -> fail.invoke(state.fill((byte) 0), 42) + " errno " + state.get(JAVA_INT, 0)));

        MethodHandle weigh = link("weigh", FunctionDescriptor.of(JAVA_FLOAT, JAVA_BYTE, JAVA_FLOAT, JAVA_SHORT, JAVA_INT, JAVA_LONG,
                JAVA_DOUBLE, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG));
        System.out.println(repeat(() -> weigh.invoke((byte) -1, 2.5f, (short) -3, -4, 5L, 6.5, 7, 8, -9, 10L)));

        link("run_on_new_thread", FunctionDescriptor.ofVoid(ADDRESS))
                .invoke(stub("greet", FunctionDescriptor.of(ADDRESS, ADDRESS)));

        if (Runtime.version().feature() >= 22) {
            Object critical = Linker.Option.class.getMethod("critical", boolean.class).invoke(null, true);
            MethodHandle strlen = LINKER.downcallHandle(LINKER.defaultLookup().find("strlen").orElseThrow(),
                    FunctionDescriptor.of(JAVA_LONG, ADDRESS), (Linker.Option) critical);
            MemorySegment outside = ARENA.allocate(8).copyFrom(MemorySegment.ofArray("agar".getBytes()));
            System.out.println("in the heap " + repeat(() -> strlen.invoke(MemorySegment.ofArray("petri dish\0".getBytes()).asSlice(5))
                    + " and outside " + strlen.invoke(outside)));
        }
        closeWhileInUse();
    }

    static void closeWhileInUse() throws Exception {
        Arena shared = Arena.ofShared();
        MemorySegment memory = shared.allocate(1 << 22, 8);
        Thread reader = Thread.ofPlatform().start(() -> {
            try {
                for (long sum = 0; sum == 0; Thread.yield()) {
                    for (int i = 0; i < 1 << 20; i++) {
                        sum += memory.getAtIndex(JAVA_INT, i);
                    }
                }
            } catch (IllegalStateException closed) {
                System.out.println("closed");
            }
        });
        Thread.sleep(100);
        while (shared.scope().isAlive()) {
            try {
                shared.close();
            } catch (IllegalStateException inUse) {
                Thread.yield();
            }
        }
        reader.join();
    }
}
