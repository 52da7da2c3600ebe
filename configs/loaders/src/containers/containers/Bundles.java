package containers;

import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.felix.framework.FrameworkFactory;
import org.osgi.framework.Bundle;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.launch.Framework;

/** Runs Felix, an OSGi framework, with two bundles that import each other's package. */
public class Bundles {
    static Framework felix;

    /** Makes a bundle of the jar that has the package called name. */
    static Bundle install(Path folder, String name, String imported) throws Exception {
        Path jar = Files.copy(Scratch.findJar(name + ".jar"), folder.resolve(name + ".jar"));

        try (FileSystem contents = FileSystems.newFileSystem(jar)) {
            Files.writeString(contents.getPath("META-INF/MANIFEST.MF"), """
                    Manifest-Version: 1.0
                    Bundle-ManifestVersion: 2
                    Bundle-SymbolicName: %s
                    Export-Package: %1$s
                    Import-Package: %s
                    """.formatted(name, imported));
        }
        return felix.getBundleContext().installBundle(jar.toUri().toString());
    }

    public static void main(String[] arguments) throws Exception {
        try (Scratch scratch = new Scratch()) {
            felix = new FrameworkFactory().newFramework(Map.of(
                    "org.osgi.framework.storage", scratch.folder().resolve("cache").toString(),
                    "org.osgi.framework.bundle.parent", "app",
                    "felix.service.urlhandlers", "false"));
            felix.start();
            install(scratch.folder(), "billing", "orders");
            Class<?> invoice = install(scratch.folder(), "orders", "billing").loadClass("billing.Invoice");
            System.out.println("orders gets " + invoice.getName() + " from " + FrameworkUtil.getBundle(invoice).getSymbolicName());
        }
        System.exit(0);
    }
}
