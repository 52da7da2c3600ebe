package demo;

import java.net.URL;
import java.net.URLClassLoader;
import java.util.function.Supplier;

/** Runs one version of a class after another. Each argument is a jar that lies beside this one's. */
public class HotReload {
    static Object run(String jar) throws Exception {
        URL here = HotReload.class.getProtectionDomain().getCodeSource().getLocation();
        URL[] path = {new URL(here, jar)};

        try (URLClassLoader loader = new URLClassLoader(jar, path, HotReload.class.getClassLoader())) {
            return ((Supplier<?>) loader.loadClass("Greeting").getConstructor().newInstance()).get();
        }
    }

    public static void main(String[] jars) throws Exception {
        for (String jar : jars) {
            System.out.println(run(jar));
            System.gc();
        }
    }
}
