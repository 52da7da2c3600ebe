package containers;

import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;

/** Runs Tomcat, with no port, deploys one application as shop and as blog, and redeploys shop. */
public class WebApps {
    static final Tomcat tomcat = new Tomcat();

    static Context deploy(Path folder) throws Exception {
        Path libraries = Files.createDirectories(folder.resolve("WEB-INF/lib"));
        Files.copy(Scratch.findJar("webapp.jar"), libraries.resolve("webapp.jar"));

        Context context = tomcat.addContext("/" + folder.getFileName(), folder.toString());
        context.addLifecycleListener(new Tomcat.FixContextListener());
        context.addLifecycleListener(event -> {
            if (event.getType().equals(Context.BEFORE_START_EVENT)) context.addApplicationListener("webapp.Reminder");
        });
        return context;
    }

    public static void main(String[] arguments) throws Exception {
        try (Scratch scratch = new Scratch()) {
            tomcat.setBaseDir(scratch.folder().toString());
            Context shop = deploy(scratch.folder().resolve("shop"));
            deploy(scratch.folder().resolve("blog"));
            tomcat.start();
            shop.reload();
            System.out.println("redeployed " + shop.getPath());
        }
        System.gc();
        System.exit(0);
    }
}
