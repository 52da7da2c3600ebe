import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.ProtectionDomain;

/** Given CLASS,OLD,NEW, it replaces a text in that class as it is loaded. */
public class Agent {
    static Instrumentation instrumentation;

    record Replacer(String target, String old, String fresh) implements ClassFileTransformer {
        @Override
        public byte[] transform(ClassLoader loader, String name, Class<?> redefined,
                                ProtectionDomain domain, byte[] bytes) {
            if (!target.equals(name)) {
                return null;
            }
            return new String(bytes, StandardCharsets.ISO_8859_1).replace(old, fresh)
                .getBytes(StandardCharsets.ISO_8859_1);
        }
    }

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
        if (options != null && !options.isEmpty()) {
            String[] parts = options.split(",");
            given.addTransformer(new Replacer(parts[0], parts[1], parts[2]));
        }
    }

    public static void agentmain(String options, Instrumentation given) {
        premain(options, given);
    }

    static void redefine(String folder, Class<?>... classes) {
        ClassDefinition[] definitions = new ClassDefinition[classes.length];
        try {
            for (int i = 0; i < classes.length; i++) {
                Path file = Path.of(folder, classes[i].getName() + ".class");
                definitions[i] = new ClassDefinition(classes[i], Files.readAllBytes(file));
            }
            instrumentation.redefineClasses(definitions);
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
