package demo;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.InputStream;

/** Damages one class file in four ways, each of which a different stage of verification catches. */
public class Damage extends ClassLoader {
    public static class Open {
    }

    public static final class Shut {
    }

    public static class Victim extends Open {
        public static int area(int width, int height) {
            return Math.abs(width * height);
        }
    }

    private Damage(String name) {
        super(name, Damage.class.getClassLoader());
    }

    /** Replaces some bytes with as many others, and then uses the class. */
    private static void attempt(String stage, String old, String replacement) throws Exception {
        try (InputStream file = Damage.class.getResourceAsStream("Damage$Victim.class")) {
            byte[] bytes = new String(file.readAllBytes(), ISO_8859_1).replace(old, replacement).getBytes(ISO_8859_1);
            System.out.println("--- " + stage);
            new Damage(stage).defineClass(null, bytes, 0, bytes.length)
                    .getMethod("area", int.class, int.class).invoke(null, 3, 4);
        } catch (LinkageError | ReflectiveOperationException failure) {
            Throwable error = failure instanceof LinkageError ? failure : failure.getCause();
            System.out.println(error.toString().lines().findFirst().orElseThrow());
        }
    }

    public static void main(String[] arguments) throws Exception {
        attempt("format", "\u00ca\u00fe\u00ba\u00be", "JUNK");
        attempt("metadata", "$Open", "$Shut");
        attempt("bytecode", "\u001a\u001b\u0068", "\u001a\u001b\u006a"); // imul becomes fmul
        attempt("references", "abs", "abz");
    }
}
