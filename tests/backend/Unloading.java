import java.io.File;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.function.IntSupplier;

/** Compiles a class's code, and inlines it into code that outlives the class. */
public class Unloading {
    public static class Guest implements IntSupplier {
        static final int[] COUNT = {0};

        @Override
        public int getAsInt() {
            return COUNT[0]++;
        }
    }

    static int call(IntSupplier guest) {
        return guest.getAsInt();
    }

    static WeakReference<ClassLoader> visit() throws Exception {
        URL[] path = {new File(System.getProperty("java.class.path")).toURI().toURL()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            Object guest = loader.loadClass("Unloading$Guest").getConstructor().newInstance();
            var method = IntSupplier.class.getMethod("getAsInt");
            for (int i = 0; i < 1000; i += 2) {
                if ((int) method.invoke(guest) != i || call((IntSupplier) guest) != i + 1) {
                    throw new AssertionError();
                }
            }
            return new WeakReference<>(loader);
        }
    }

    public static void main(String[] args) throws Exception {
        System.out.println("process " + ProcessHandle.current().pid());
        boolean unloaded = true;
        for (int i = 0; i < 5; i++) {
            WeakReference<ClassLoader> loader = visit();
            System.gc();
            unloaded &= loader.get() == null;
        }
        System.out.println("all unloaded: " + unloaded);
    }
}
