import java.io.InputStream;
import java.net.URL;
import java.util.Collections;

/** Prints the text of a resource as its loader finds it: the first, and then all. */
public class Resources {
    static String read(URL url) throws Exception {
        try (InputStream stream = url.openStream()) {
            return new String(stream.readAllBytes());
        }
    }

    public static void main(String[] arguments) throws Exception {
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        URL first = loader.getResource(arguments[0]);
        System.out.print(first == null ? "none" : read(first));
        for (URL url : Collections.list(loader.getResources(arguments[0]))) {
            System.out.print(" " + read(url));
        }
        System.out.print(" from " + ClassLoader.getSystemClassLoader().getName());
    }
}
