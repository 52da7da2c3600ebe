// Turns the log of collections on and off through its bean.
import java.lang.management.*;

public class Verbose {
    public static void main(String[] args) {
        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        for (int round = 0; round < 3; round++) {
            System.out.println(memory.isVerbose());
            System.gc();
            memory.setVerbose(!memory.isVerbose());
        }
    }
}
