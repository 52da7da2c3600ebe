import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** An agent that replaces each class with its namesake in the jar that the agent's option names. */
public record Swap(ZipFile jar) implements ClassFileTransformer {
    /** Not with +: its first use loads classes, and each of them would bring us back here. */
    ZipEntry find(String name) { return jar.getEntry(name.replace('.', '/').concat(".class")); }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain,
                            byte[] file) {
        try {
            return find(name) == null ? null : jar.getInputStream(find(name)).readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Called before main, for -javaagent. */
    public static void premain(String path, Instrumentation vm) throws IOException {
        vm.addTransformer(new Swap(new ZipFile(path)));
    }

    /** Called when a tool loads the agent into a running program. */
    public static void agentmain(String path, Instrumentation vm) throws Exception {
        Swap swap = new Swap(new ZipFile(path));

        vm.addTransformer(swap, true);
        for (Class<?> loaded : vm.getAllLoadedClasses()) {
            if (swap.find(loaded.getName()) != null) {
                vm.retransformClasses(loaded);
            }
        }
    }
}
