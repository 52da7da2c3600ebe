import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Lives under the limits that a machine may set on memory. The first argument says how. */
public class Limits {
    static native int lockMemory();

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "measure" -> printCommittedMegabytes();
            case "fill" -> fill(Integer.parseInt(args[1]));
            case "lock" -> countDirtyArrays(args[1]);
            default -> throw new IllegalArgumentException(args[0]);
        }
    }

    static void printCommittedMegabytes() throws Exception {
        for (String line : Files.readAllLines(Path.of("/proc/self/status")))
            if (line.startsWith("VmData:"))
                System.out.println(Long.parseLong(line.replaceAll("\\D", "")) >> 10);
    }

    /** Prints how many megabytes of arrays fitted, and goes on after the error. */
    static void fill(int length) {
        List<byte[]> kept = new ArrayList<>();
        try {
            for (;;)
                kept.add(new byte[length]);
        } catch (OutOfMemoryError error) {
            long count = kept.size();
            kept = null;
            System.out.println(count * length >> 20);
        }
    }

    /** Locked pages cannot be given back, and so keep what they held when the heap shrinks. */
    static void countDirtyArrays(String library) {
        System.load(library);
        if (lockMemory() != 0) {
            System.out.println("refused");
            return;
        }
        int dirty = 0;
        for (int round = 0; round < 2; round++) {
            List<long[]> kept = new ArrayList<>();
            for (int i = 0; i < 1000; i++) {
                long[] array = new long[3000];
                if (Arrays.mismatch(array, new long[3000]) >= 0 || array[1500] != 0)
                    dirty++;
                Arrays.fill(array, -1);
                kept.add(array);
            }
            kept = null;
            for (int i = 0; i < 5; i++)
                System.gc();
        }
        System.out.println(dirty);
    }
}
