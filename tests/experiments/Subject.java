import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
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

    static void allocate(int megabytes) {
        for (int i = 0; i < megabytes; i++) {
            latest = new byte[(1 << 20) - 16];
        }
    }

    /** Lists its own process and its children, and waits for a file called go. */
    static void await(String folder, String children) throws Exception {
        Files.writeString(Path.of(folder, "pids"), ProcessHandle.current().pid() + " " + children);
        new File(folder, "started").createNewFile();
        while (!new File(folder, "go").exists()) {
            Thread.sleep(20);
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
            case "rounds" -> {
                for (int i = 1; i <= 3; i++) {
                    System.out.print("orders: ");
                    System.out.print(10 * i);
                    System.out.println(" in a s, error 1.5e-7");
                    allocate(20);
                    System.out.println("round over");
                }
                allocate(5);
                System.gc();
            }
            case "wait" -> await(args[1], "");
            case "spawn" -> await(args[1], new ProcessBuilder("sleep", "600").start().pid() + " "
                    + new ProcessBuilder("setsid", "sleep", "600").start().pid());
            case "sleep" -> Thread.sleep(Integer.parseInt(args[1]));
            case "alternate" -> {
                File odd = new File(args[1], "odd");
                System.out.println(args[odd.createNewFile() || !odd.delete() ? 2 : 3]);
            }
            case "exit" -> System.exit(3);
            case "quiet" -> System.exit(0);
            default -> System.out.println(String.join("|", args));
        }
        System.out.println("PASSED");
    }
}
