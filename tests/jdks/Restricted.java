import java.lang.foreign.MemorySegment;
import java.lang.reflect.Field;
import java.util.List;
import sun.misc.Unsafe;

/** Tries two things that options can forbid. */
public class Restricted {
    public static void main(String[] arguments) throws Exception {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Unsafe unsafe = (Unsafe) field.get(null);
        for (Runnable action : List.<Runnable>of(() -> unsafe.allocateMemory(8),
                () -> MemorySegment.NULL.reinterpret(8))) {
            try {
                action.run();
                System.out.println("allowed");
            } catch (RuntimeException refusal) {
                System.out.println(refusal.getClass());
            }
        }
    }
}
