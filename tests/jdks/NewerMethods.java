import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.util.Random;

/** Calls the intrinsic methods that OpenJDK 17 lacks, and prints checksums. */
public class NewerMethods {
    static final Random RANDOM = new Random(1);
    static final ScopedValue<Integer> SCOPED = ScopedValue.newInstance();

    static long bits(int half) {
        long a = RANDOM.nextLong(), b = RANDOM.nextLong() & RANDOM.nextLong();
        float number = Float.float16ToFloat((short) half);
        float near = Float.intBitsToFloat(Float.floatToIntBits(number) + (RANDOM.nextInt(4) << 12) - RANDOM.nextInt(2));

        return Long.compress(a, b) + 3 * Long.expand(a, b) + 5L * Integer.compress((int) a, (int) b) + 7L * Integer.expand((int) a, (int) b)
            + 11L * Float.floatToIntBits(number) + (Float.isNaN(near) ? 0 : 13L * Float.floatToFloat16(near));
    }

    /** The segment may be too short, or lie at an odd address. */
    static long segment(MemorySegment memory, int start, int end) {
        long sum = 0;
        try {
            for (int i = start; i < end; i++) sum = sum * 31 + memory.getAtIndex(JAVA_INT, i);
            for (int i = start; i < end; i++) memory.setAtIndex(JAVA_LONG, i, sum + i);
            for (int i = start; i < end; i++) sum += memory.get(JAVA_BYTE, i) + memory.get(JAVA_SHORT, i * 2L);
        } catch (IndexOutOfBoundsException | IllegalArgumentException e) {
            sum += e.getClass().getName().length();
        }
        return sum;
    }

    public static void main(String[] arguments) {
        MemorySegment memory = Arena.global().allocate(400, 8);
        long[] sums = new long[3];

        for (int half = 0; half < 1 << 16; half++) sums[0] = sums[0] * 31 + bits(half);
        for (int i = 0; i < 3000; i++) {
            boolean mayFail = i > 1500;
            MemorySegment slice = mayFail ? memory.asSlice(RANDOM.nextInt(5) * 2, RANDOM.nextInt(390)) : memory;
            sums[1] = sums[1] * 31 + segment(slice, mayFail ? RANDOM.nextInt(8) - 1 : 0, RANDOM.nextInt(50));
        }
        ScopedValue.where(SCOPED, 7).run(() -> { for (int i = 0; i < 20_000; i++) sums[2] += SCOPED.get(); });
        System.out.println(java.util.Arrays.toString(sums));
    }
}
