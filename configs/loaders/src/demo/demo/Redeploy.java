package demo;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;

/** Deploys an application with its own driver again and again. Arguments: JAR leak|deregister. */
public class Redeploy {
    static final int DEPLOYMENTS = 1000;

    static void deploy(URL jar, boolean deregisters) throws Exception {
        try (URLClassLoader loader = new URLClassLoader("webapp", new URL[] {jar}, ClassLoader.getPlatformClassLoader())) {
            // The driver's initialiser registers it with DriverManager, which outlives the loader.
            Class<?> driver = Class.forName("org.h2.Driver", true, loader);
            if (deregisters) {
                driver.getMethod("unload").invoke(null);
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        URL jar = new File(arguments[0]).toURI().toURL();
        int count = 0;
        try {
            for (; count < DEPLOYMENTS; count++) {
                deploy(jar, arguments[1].equals("deregister"));
            }
        } catch (OutOfMemoryError error) {
            // String concatenation would need new classes, for which there is no room.
            System.out.println(error);
        }
        System.out.print(count);
        System.out.println(" deployments");
    }
}
