import java.io.File;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarFile;

/** Links every class of the modules and jars that its arguments name, and lists those that fail. */
public class VerifyAll {
    static List<String> listFiles(String source) throws Exception {
        if (source.endsWith(".jar")) {
            try (JarFile jar = new JarFile(source)) {
                return jar.stream().map(entry -> entry.getName()).toList();
            }
        }
        Path root = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules", source);
        return Files.walk(root).map(file -> root.relativize(file).toString()).toList();
    }

    public static void main(String[] sources) throws Exception {
        List<URL> jars = new ArrayList<>();
        List<String> files = new ArrayList<>();
        for (String source : sources) {
            files.addAll(listFiles(source));
            if (source.endsWith(".jar")) {
                jars.add(new File(source).toURI().toURL());
            }
        }
        files.sort(null);

        ClassLoader loader = new URLClassLoader(jars.toArray(new URL[0]));
        int linked = 0;
        for (String file : files) {
            if (!file.endsWith(".class") || file.contains("-")) {
                continue;
            }
            String name = file.substring(0, file.length() - ".class".length()).replace('/', '.');
            try {
                // Reflection links a class, and does not initialise it.
                Class.forName(name, false, loader).getDeclaredConstructors();
                linked++;
            } catch (LinkageError | ClassNotFoundException | SecurityException failure) {
                System.out.println(name + ": " + failure.getClass().getSimpleName());
            }
        }
        System.out.println(linked + " classes linked");
    }
}
