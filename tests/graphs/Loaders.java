import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.*;

/** Loaders without names, over the folder given first. The second argument names a dump. */
public class Loaders {
    public static class Part {}

    static final List<ClassLoader> all = new ArrayList<>();
    static ClassLoader last;

    public static void main(String[] arguments) throws Exception {
        URL[] path = {new File(arguments[0]).toURI().toURL()};
        for (int i = 0; i < 30; i++) {
            URLClassLoader loader = new URLClassLoader(path, null);
            loader.loadClass("Loaders$Part");
            if (i == 29) loader.close();
            if (i > 0) all.add(last = loader);
        }
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(arguments[1], true);
    }
}
