import java.nio.file.Files;
import java.nio.file.Path;

/** Leaves holes that its next arrays do not fit, and prints the megabytes that it then holds. */
public class Holes {
    public static void main(String[] args) throws Exception {
        byte[][] small = new byte[1600][];
        byte[][] large = new byte[90][];

        for (int i = 0; i < small.length; i++)
            small[i] = new byte[64_000];
        for (int i = 0; i < small.length; i++)
            if (i % 8 != 0)
                small[i] = null;
            else
                small[i][0] = small[i][63_999] = 1;
        for (int i = 0; i < large.length; i++)
            large[i] = new byte[1_000_000];
        System.gc();

        for (int i = 0; i < small.length; i += 8)
            if (small[i][0] + small[i][63_999] + large[i % large.length][0] != 2)
                throw new AssertionError("an array was overwritten");
        for (String line : Files.readAllLines(Path.of("/proc/self/status")))
            if (line.startsWith("RssAnon:"))
                System.out.println(Long.parseLong(line.replaceAll("\\D", "")) / 1024);
    }
}
