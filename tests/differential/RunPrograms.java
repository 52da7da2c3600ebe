import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;

/** Runs the generated programs whose seeds lie from the first argument up to the second. */
public class RunPrograms {
    static final int INPUTS = 200;
    static final MethodHandle APPLY;
    static final sun.misc.Unsafe UNSAFE;

    static {
        try {
            APPLY = MethodHandles.lookup().unreflect(IntUnaryOperator.class.getMethod("applyAsInt", int.class));
            var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            UNSAFE = (sun.misc.Unsafe) field.get(null);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        for (int seed = Integer.parseInt(args[0]); seed < Integer.parseInt(args[1]); seed++) {
            var program = (IntToLongFunction) Class.forName("P" + seed).getConstructor().newInstance();
            long checksum = 0;
            for (int input = 0; input < INPUTS; input++) {
                checksum = program.applyAsLong(input);
            }
            System.out.println("seed " + seed + ": " + checksum);
        }
    }
}
