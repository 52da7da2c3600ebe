import java.lang.management.*;

/** Prints which pools have a maximum. */
public class PoolLimits {
    public static void main(String[] args) {
        System.gc();
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getType() == MemoryType.HEAP) {
                System.out.println(pool.getName() + (pool.getUsage().getMax() == -1 ? " has no limit" : " has a limit"));
            }
        }
    }
}
