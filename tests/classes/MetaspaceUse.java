import java.lang.management.ManagementFactory;
import javax.tools.ToolProvider;

/** Runs javac, and prints the bytes of Metaspace that are then in use. */
public class MetaspaceUse {
    public static void main(String[] args) {
        if (ToolProvider.getSystemJavaCompiler().run(null, null, null, args) != 0)
            System.exit(1);
        for (var pool : ManagementFactory.getMemoryPoolMXBeans())
            if (pool.getName().equals("Metaspace"))
                System.out.println(pool.getUsage().getUsed());
    }
}
