import java.io.File;
import java.util.ArrayList;
import java.util.List;

/** A workload that does what its first argument says. */
public class Subject {
    static final List<byte[]> kept = new ArrayList<>();
    static byte[] latest;

    static void churn(int megabytes) {
        for (int i = 0; i < megabytes * 256; i++) {
            latest = new byte[4096];
        }
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "churn" -> churn(20);
            case "keep" -> {
                while (kept.size() < Integer.parseInt(args[1]) * 256) {
                    kept.add(new byte[4096]);
                }
            }
            case "iterate" -> {
                for (int i = 0; i < 3; i++) {
                    System.gc();
                    System.out.println("round over");
                }
            }
            case "wait" -> {
                new File(args[1], "started").createNewFile();
                while (!new File(args[1], "go").exists()) {
                    Thread.sleep(20);
                }
            }
            case "exit" -> System.exit(3);
            case "quiet" -> System.exit(0);
            default -> System.out.println(String.join("|", args));
        }
        System.out.println("PASSED");
    }
}
