import java.io.IOException;
import java.io.InputStream;

/** A program's own child-first loader, which breaks a loader constraint, fails a cast and misses a class. */
public class OwnLoader extends ClassLoader {
    public static class Token {
    }

    public static class Issuer {
        public static Token issue() {
            return new Token();
        }
    }

    public static class Client implements Runnable {
        @Override
        public void run() {
            new Token();
            Issuer.issue();
        }
    }

    OwnLoader() {
        super("own", OwnLoader.class.getClassLoader());
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.endsWith("$Token") && !name.endsWith("$Client")) {
            return super.loadClass(name, resolve);
        }
        try (InputStream file = OwnLoader.class.getResourceAsStream(name + ".class")) {
            byte[] bytes = file.readAllBytes();
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException failure) {
            throw new ClassNotFoundException(name, failure);
        }
    }

    public static void main(String[] arguments) throws Exception {
        OwnLoader loader = new OwnLoader();
        new Token();
        try {
            ((Runnable) loader.loadClass("OwnLoader$Client").getConstructor().newInstance()).run();
        } catch (LinkageError expected) {
            System.out.println(expected.getMessage());
        }
        try {
            Token.class.cast(Class.forName("OwnLoader$Token", true, loader).getConstructor().newInstance());
        } catch (ClassCastException expected) {
            System.out.println(expected.getMessage());
        }
        try {
            loader.loadClass("OwnLoader \"&<b>\\\nAbsent");
        } catch (ClassNotFoundException expected) {
            System.out.println("not found");
        }
    }
}
