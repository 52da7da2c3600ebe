import java.io.File;
import java.util.Arrays;
import org.jacoco.core.tools.ExecFileLoader;

/** Prints which of each class's probes a run under JaCoCo has passed. */
public class Probes {
    public static void main(String[] arguments) throws Exception {
        ExecFileLoader loader = new ExecFileLoader();
        loader.load(new File(arguments[0]));
        loader.getExecutionDataStore().getContents().stream()
            .map(data -> data.getName() + Arrays.toString(data.getProbes())).sorted()
            .forEach(System.out::println);
    }
}
