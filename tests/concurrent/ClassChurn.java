import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;

/** Defines short-lived classes, and prints the most that were loaded at once. */
public class ClassChurn {
    static class Script {}

    public static void main(String[] args) throws Exception {
        byte[] bytes = ClassChurn.class.getResourceAsStream("ClassChurn$Script.class").readAllBytes();
        var classes = ManagementFactory.getClassLoadingMXBean();
        int most = 0;

        for (int i = 0; i < 40_000; i++) {
            MethodHandles.lookup().defineHiddenClass(bytes, false);
            most = Math.max(most, classes.getLoadedClassCount());
            if (i % 200 == 0)
                Thread.sleep(20);
        }
        System.out.println(most);
    }
}
