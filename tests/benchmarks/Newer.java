import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import javax.crypto.KEM;

/** Times foreign calls, memory segments and the intrinsic methods that OpenJDK 25 has and 17 lacks. */
public class Newer extends Intrinsics {
    static final Linker LINKER = Linker.nativeLinker();
    static final FunctionDescriptor OF_INT = FunctionDescriptor.of(JAVA_INT, JAVA_INT);
    static final MethodHandle ABS = link("abs", OF_INT);
    static final MethodHandle CRITICAL_ABS = link("abs", OF_INT, Linker.Option.critical(false));
    static final MethodHandle ABS_WITH_ERRNO = link("abs", OF_INT, Linker.Option.captureCallState("errno"));
    static final MethodHandle LDEXP = link("ldexp", FunctionDescriptor.of(JAVA_DOUBLE, JAVA_DOUBLE, JAVA_INT));
    static final MethodHandle STRLEN = link("strlen", FunctionDescriptor.of(JAVA_LONG, ADDRESS));
    static final MethodHandle HEAP_STRLEN = link("strlen", FunctionDescriptor.of(JAVA_LONG, ADDRESS), Linker.Option.critical(true));
    static final MethodHandle LDIV = link("ldiv", FunctionDescriptor.of(MemoryLayout.structLayout(JAVA_LONG, JAVA_LONG), JAVA_LONG, JAVA_LONG));
    // The function looks only at the first argument.
    static final MethodHandle STACKED_ABS = link("abs", OF_INT.appendArgumentLayouts(JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT));
    static final MethodHandle ANY = LINKER.downcallHandle(OF_INT);
    static final ScopedValue<Object> SCOPED = ScopedValue.newInstance();

    static MethodHandle link(String name, FunctionDescriptor descriptor, Linker.Option... options) {
        return LINKER.downcallHandle(LINKER.defaultLookup().findOrThrow(name), descriptor, options);
    }

    static void addCalls() {
        Arena arena = Arena.ofConfined();
        MemorySegment state = arena.allocate(Linker.Option.captureStateLayout()), text = arena.allocateFrom("text");
        MemorySegment heapText = MemorySegment.ofArray(new byte[] {1, 2, 0});
        MemorySegment upcall = LINKER.upcallStub(MethodHandles.identity(int.class), OF_INT, arena);
        SegmentAllocator reused = SegmentAllocator.prefixAllocator(arena.allocate(16, 8));

        add("downcall", n -> { long s = 0; while (n-- > 0) s += (int) ABS.invokeExact(n); return s; });
        add("downcall-critical", n -> { long s = 0; while (n-- > 0) s += (int) CRITICAL_ABS.invokeExact(n); return s; });
        add("downcall-errno", n -> { long s = 0; while (n-- > 0) s += (int) ABS_WITH_ERRNO.invokeExact(state, n); return s; });
        add("downcall-double", n -> { long s = 0; while (n-- > 0) s += bits((double) LDEXP.invokeExact(d(n), 2)); return s; });
        add("downcall-segment", n -> { long s = 0; while (n-- > 0) s += (long) STRLEN.invokeExact(text); return s; });
        add("downcall-heap", n -> { long s = 0; while (n-- > 0) s += (long) HEAP_STRLEN.invokeExact(heapText); return s; });
        add("downcall-structure", n -> { long s = 0; while (n-- > 0) s += ((MemorySegment) LDIV.invokeExact(reused, (long) n, 7L)).get(JAVA_LONG, 8); return s; });
        add("downcall-8-arguments", n -> { long s = 0; while (n-- > 0) s += (int) STACKED_ABS.invokeExact(n, 1, 2, 3, 4, 5, 6, 7); return s; });
        add("upcall", n -> { long s = 0; while (n-- > 0) s += (int) ANY.invokeExact(upcall, n); return s; });
    }

    static void addSegments(int size) {
        MemorySegment a = Arena.ofConfined().allocate(size * 4L, 8), b = Arena.ofShared().allocate(size * 4L, 8);

        add("segment-sum-" + size, n -> { long s = 0; while (n-- > 0) for (int i = 0; i < size; i++) s += a.getAtIndex(JAVA_INT, i); return s; });
        add("segment-long-loop-" + size, n -> { while (n-- > 0) for (long i = 0; i < size; i++) b.set(JAVA_BYTE, i, (byte) n); return 0; });
        add("segment-scattered-" + size, n -> { long s = 0; while (n-- > 0) s += a.getAtIndex(JAVA_INT, (i(n) >>> 1) % size); return s; });
        add("segment-copy-" + size, n -> { while (n-- > 0) a.copyFrom(b); return 0; });
        add("segment-mismatch-" + size, n -> { long s = 0; while (n-- > 0) s += a.mismatch(b); return s; });
        add("segment-fill-" + size, n -> { while (n-- > 0) a.fill((byte) n); return 0; });
        add("arena-" + size, n -> { while (n-- > 0) try (Arena arena = Arena.ofConfined()) { sink += arena.allocate(size).address(); } return 0; });
    }

    static void addNumbers() {
        add("Math.unsignedMultiplyHigh", n -> { long s = 0; while (n-- > 0) s += Math.unsignedMultiplyHigh(j(n), j(n + 1)); return s; });
        add("Long.compress", n -> { long s = 0; while (n-- > 0) s += Long.compress(j(n), j(n + 1)); return s; });
        add("Integer.expand", n -> { long s = 0; while (n-- > 0) s += Integer.expand(i(n), i(n + 1)); return s; });
        add("floatToFloat16", n -> { long s = 0; while (n-- > 0) s += Float.floatToFloat16(f(n)); return s; });
        add("float16ToFloat", n -> { long s = 0; while (n-- > 0) s += bits(Float.float16ToFloat((short) i(n))); return s; });
        add("ScopedValue.get", n -> ScopedValue.where(SCOPED, OBJECTS).call(() -> { for (int i = 0; i < n; i++) escaped = SCOPED.get(); return 0L; }));
    }

    static void addPublicKeys() throws Exception {
        KEM.Encapsulator encapsulator = KEM.getInstance("ML-KEM").newEncapsulator(KeyPairGenerator.getInstance("ML-KEM").generateKeyPair().getPublic());

        add("ML-KEM", n -> { while (n-- > 0) escaped = encapsulator.encapsulate(); return 0; });
        for (String[] names : new String[][] {{"EC", "SHA256withECDSA"}, {"ML-DSA", "ML-DSA"}}) {
            KeyPairGenerator generator = KeyPairGenerator.getInstance(names[0]);
            if (names[0].equals("EC")) generator.initialize(256);
            KeyPair keys = generator.generateKeyPair();
            Signature signature = Signature.getInstance(names[1]);
            signature.initSign(keys.getPrivate());
            byte[] signed = signature.sign();
            signature.initVerify(keys.getPublic());
            add("verify-" + names[0], n -> { long s = 0; while (n-- > 0) s += signature.verify(signed) ? 1 : 0; return s; });
        }
    }

    public static void main(String[] patterns) throws Throwable {
        addCalls();
        for (int size : SIZES) addSegments(size);
        addNumbers();
        addPublicKeys();
        run(patterns);
    }
}
