package exhaustion;

import java.lang.reflect.Field;
import java.lang.reflect.Method;

/** Takes megabytes from Unsafe, which no HotSpot option limits. It stops at a gigabyte. */
public class NativeMemory {
    public static void main(String[] arguments) throws Exception {
        Field instance = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        Object unsafe = instance.get(null);
        Method allocate = unsafe.getClass().getMethod("allocateMemory", long.class);

        Exhaust.keepMaking("megabytes", 1024, () -> {
            try {
                return allocate.invoke(unsafe, 1L << 20);
            } catch (ReflectiveOperationException wrapper) {
                throw (Error) wrapper.getCause();
            }
        });
    }
}
