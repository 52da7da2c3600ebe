import jdk.incubator.foreign.*;

/** One thread sums a shared segment in a compiled loop, while another closes and frees it. */
public class ClosedSegment {
    static final int SIZE = 40 << 20;
    static volatile int passes;

    static long sum(MemorySegment segment) {
        long total = 0;
        for (int i = 0; i < SIZE; i++) total += MemoryAccess.getByteAtOffset(segment, i);
        return total;
    }

    public static void main(String[] arguments) throws InterruptedException {
        for (int round = 0; round < 3; round++) {
            ResourceScope scope = ResourceScope.newSharedScope();
            MemorySegment segment = MemorySegment.allocateNative(SIZE, scope);
            Thread reader = new Thread(() -> {
                try {
                    for (;; passes++) sum(segment);
                } catch (IllegalStateException e) {
                    System.out.println("closed");
                }
            });
            passes = 0;
            reader.start();
            while (passes < 2) Thread.sleep(1);
            scope.close();
            reader.join();
        }
    }
}
