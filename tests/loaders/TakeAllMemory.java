import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import sun.misc.Unsafe;

/** Takes the address space that a ulimit leaves, and then needs the VM's tables to grow. */
public class TakeAllMemory {
    public static void main(String[] arguments) throws Exception {
        Field instance = Unsafe.class.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        Unsafe unsafe = (Unsafe) instance.get(null);
        List<String> kept = new ArrayList<>();
        try {
            for (int megabytes = 0; megabytes < 4096; megabytes++) {
                unsafe.allocateMemory(1 << 20);
            }
        } catch (OutOfMemoryError expected) {
            for (int i = 0; i < 1_000_000; i++) {
                kept.add(Integer.toString(i).intern());
            }
        }
    }
}
