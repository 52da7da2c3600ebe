import java.nio.file.Files;
import java.nio.file.Path;

/** Defines, runs and drops a class in each of many loaders. Prints resident kilobytes as it goes. */
public class DropLoaders extends ClassLoader {
    public static class Payload000000 {
        static final Object[] KEPT = {new Payload000000[1], "text"};
    }

    static String readResidentSize() throws Exception {
        String status = Files.readString(Path.of("/proc/self/status"));
        return status.replaceAll("(?s).*VmRSS:\\s*(\\d+).*", "$1");
    }

    public static void main(String[] arguments) throws Exception {
        String file = new String(DropLoaders.class.getResourceAsStream("DropLoaders$Payload000000.class").readAllBytes(), "ISO-8859-1");
        int count = Integer.parseInt(arguments[0]);
        for (int i = 1; i <= count; i++) {
            // Each has a name of its own, so that names which stayed would show too.
            String name = "Payload" + Integer.toString(1_000_000 + i).substring(1);
            byte[] bytes = file.replace("Payload000000", name).getBytes("ISO-8859-1");
            DropLoaders loader = new DropLoaders();
            Class.forName(loader.defineClass(null, bytes, 0, bytes.length).getName(), true, loader);
            if (i % (count / 4) == 0) {
                System.out.println(readResidentSize());
            }
        }
    }
}
