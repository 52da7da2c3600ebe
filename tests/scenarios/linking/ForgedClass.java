import java.lang.reflect.InvocationTargetException;
import sun.reflect.ReflectionFactory;

/** Only the VM makes instances of Class, even where no access check stands in the way. */
public class ForgedClass {
    public static void main(String[] arguments) throws Exception {
        try {
            Object forged = ReflectionFactory.getReflectionFactory()
                .newConstructorForSerialization(Class.class, Object.class.getConstructor()).newInstance();
            System.out.println(((Class<?>) forged).getName());
        } catch (InvocationTargetException | IllegalAccessError e) {
            // From OpenJDK 22 on, it is an IllegalAccessException.
            System.out.println(String.valueOf(e.getCause() != null ? e.getCause() : e).replace("Exception", "Error"));
        }
    }
}
