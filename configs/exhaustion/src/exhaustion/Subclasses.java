package exhaustion;

import net.sf.cglib.core.CodeGenerationException;
import net.sf.cglib.proxy.Enhancer;
import net.sf.cglib.proxy.NoOp;

/** Has cglib make a new subclass again and again, as a framework does with its cache turned off. */
public class Subclasses {
    static Object enhance() {
        Enhancer enhancer = new Enhancer();
        enhancer.setSuperclass(Subclasses.class);
        enhancer.setUseCache(false);
        enhancer.setCallback(NoOp.INSTANCE);
        return enhancer.create();
    }

    public static void main(String[] arguments) {
        int count = 0;
        try {
            for (; ; count++) {
                enhance();
            }
        } catch (OutOfMemoryError | CodeGenerationException failure) {
            Throwable error = failure;
            while (error.getCause() != null) {
                error = error.getCause();
            }
            // The classes cannot be unloaded, and string concatenation would need one more.
            System.out.println(error);
            System.out.print("after ");
            System.out.print(count);
            System.out.println(" classes");
        }
    }
}
