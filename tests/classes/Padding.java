// Prints the offsets of a contended field of the JDK's, of another beside it, and of a contended class's.
import java.lang.reflect.Field;
import sun.misc.Unsafe;

public class Padding {
    public static void main(String[] args) throws Exception {
        Field instance = Unsafe.class.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        Unsafe unsafe = (Unsafe) instance.get(null);
        for (String name : args) {
            String[] parts = name.split("#");
            System.out.println(unsafe.objectFieldOffset(Class.forName(parts[0]).getDeclaredField(parts[1])));
        }
    }
}
