// An interface's constants have their values although it is never initialised.
import java.lang.reflect.Field;
import sun.misc.Unsafe;

public class InheritedConstants {
    interface Limits {
        String NAME = "limits";
        long MOST = 1L << 40;
    }

    static class Tank implements Limits {}

    public static void main(String[] arguments) throws Throwable {
        new Tank();
        Field instance = Unsafe.class.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        Unsafe unsafe = (Unsafe) instance.get(null);
        Field most = Limits.class.getField("MOST");
        System.out.println(unsafe.getLong(unsafe.staticFieldBase(most), unsafe.staticFieldOffset(most)));
        Field name = Limits.class.getField("NAME");
        System.out.println(unsafe.getObject(unsafe.staticFieldBase(name), unsafe.staticFieldOffset(name)));
    }
}
