import java.util.Arrays;
import java.util.List;

/** Takes DaCapo Chopin's command line and prints its lines. It is no part of DaCapo. */
public class DaCapoStandIn {
    static byte[] latest;

    static void printLatency(String kind, int base) {
        System.out.println("===== DaCapo tail latency, " + kind + ": 50% " + base + " usec, 90% "
                + 2 * base + " usec, 99% " + 3 * base + " usec, 99.9% " + 4 * base
                + " usec, 99.99% " + 5 * base + " usec, max " + 6 * base
                + " usec, measured over 1000 events =====");
    }

    public static void main(String[] args) {
        List<String> words = Arrays.asList(args);
        int iterations = Integer.parseInt(args[words.indexOf("-n") + 1]);
        String banner = "===== DaCapo 23.11-MR2-chopin " + args[0];

        System.out.println(String.join(" ", args));
        for (int i = 1; i <= iterations; i++) {
            boolean isLast = i == iterations;
            System.gc();
            System.out.println(banner + (isLast ? " starting" : " starting warmup " + i) + " =====");
            for (int j = 0; j < 1000; j++) {
                latest = new byte[1008];
            }
            System.out.print("50%\r100%\r");
            if (isLast && args[0].equals("fop")) {
                System.out.println(banner + " FAILED =====");
                System.exit(254);
            }
            System.out.println(banner + (isLast ? " PASSED" : " completed warmup " + i) + " in "
                    + 100 * i + " msec =====");
            if (args[0].equals("h2")) {
                printLatency("simple", 100 * i);
                printLatency("metered 100ms smoothing", 7);
                printLatency("metered full smoothing", 1000 * i);
            }
        }
        System.gc();
    }
}
