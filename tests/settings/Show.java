import java.nio.file.Files;
import java.nio.file.Path;
import java.util.TreeSet;

/** Prints what it was started with, and the shared objects that the process has mapped. */
public class Show {
    public static void main(String[] args) throws Exception {
        System.out.println("vm " + System.getProperty("java.vm.name"));
        System.out.println("colour " + System.getProperty("colour"));
        System.out.println("arguments " + String.join("|", args));
        System.out.println("processors " + Runtime.getRuntime().availableProcessors());
        TreeSet<String> objects = new TreeSet<>();
        for (String line : Files.readAllLines(Path.of("/proc/self/maps"))) {
            if (line.contains(".so")) {
                objects.add(line.substring(line.indexOf('/')));
            }
        }
        for (String object : objects) {
            System.out.println("mapped " + object);
        }
        System.exit(Integer.getInteger("status", 0));
    }
}
