// Variable handles describe their static fields, and invokers reach the limit of 255 slots.
import java.lang.invoke.*;
import java.util.*;

public class HandleLimits {
    static String label;
    static long count;
    long own;

    static class Heir extends HandleLimits { static long other; }

    public static void main(String[] args) throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        System.out.println(lookup.findStaticVarHandle(HandleLimits.class, "label", String.class).describeConstable());
        System.out.println(lookup.findStaticVarHandle(Heir.class, "count", long.class).describeConstable());
        System.out.println(lookup.findStaticVarHandle(Heir.class, "other", long.class).describeConstable());

        for (int count = 252; count <= 255; count++) {
            MethodType type = MethodType.methodType(void.class, Collections.nCopies(count, int.class));
            try {
                System.out.println(MethodHandles.varHandleExactInvoker(VarHandle.AccessMode.SET, type).type().parameterCount());
            } catch (IllegalArgumentException e) {
                System.out.println(count + " refused");
            }
        }
    }
}
