import java.lang.reflect.InvocationTargetException;
import sun.reflect.ReflectionFactory;

/** Only the VM makes instances of Class, even where no access check stands in the way. */
public class ForgedClass {
    public static void main(String[] arguments) throws Exception {
        try {
            Object forged = ReflectionFactory.getReflectionFactory()
                .newConstructorForSerialization(Class.class, Object.class.getConstructor()).newInstance();
            System.out.println(((Class<?>) forged).getName());
        } catch (InvocationTargetException e) {
            System.out.println(e.getCause());
        } catch (IllegalAccessError e) {
            System.out.println(e);
        }
    }
}
