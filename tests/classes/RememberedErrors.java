import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.util.function.IntSupplier;

/** A permanent class fails twice, first under a frame of a class that could unload. */
public class RememberedErrors {
    static class Doomed {
        static int length = System.getProperty("absent").length();
    }

    /** Its class file is withheld from the loader below. */
    public static class Withheld {
    }

    public static class User implements IntSupplier {
        @Override
        public int getAsInt() {
            return new Withheld().hashCode();
        }
    }

    static class Withholder extends ClassLoader {
        Withholder() {
            super(null);
        }

        IntSupplier makeUser() throws Exception {
            byte[] bytes = RememberedErrors.class.getResourceAsStream("RememberedErrors$User.class").readAllBytes();
            return (IntSupplier) defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
        }
    }

    static void report(IntSupplier action) {
        try {
            action.getAsInt();
        } catch (LinkageError error) {
            boolean isFromProxy = java.util.Arrays.toString(error.getStackTrace()).contains("$Proxy");
            System.out.println(error + ", from the proxy " + isFromProxy + ", with a cause " + (error.getCause() != null));
            if (error.getCause() instanceof ExceptionInInitializerError cause) {
                System.out.println(cause + " at " + cause.getStackTrace()[0]);
            }
        }
    }

    static WeakReference<ClassLoader> reportUnderProxy(IntSupplier action) {
        ClassLoader loader = new Withholder();
        report((IntSupplier) Proxy.newProxyInstance(loader, new Class<?>[] {IntSupplier.class}, (proxy, method, none) -> action.getAsInt()));
        return new WeakReference<>(loader);
    }

    public static void main(String[] arguments) throws Exception {
        for (IntSupplier action : new IntSupplier[] {() -> Doomed.length, new Withholder().makeUser()}) {
            WeakReference<ClassLoader> loader = reportUnderProxy(action);
            report(action);
            System.gc();
            System.out.println("unloaded " + (loader.get() == null));
        }
    }
}
