/** One thread holds an array critical until main lets it go, and another needs a collection. Main
 * gets that far only if nothing that it does meanwhile waits for either of them. */
public class CriticalSections {
    static volatile Object sink;

    /** Adds one to the first element when it is let go. */
    static native void hold(int[] array);
    static native void increment(int[] array);
    static native boolean isHeld();
    static native void letGo();

    public static void main(String[] args) throws InterruptedException {
        System.load(args[0]);
        int[] held = {0};
        int[] other = {0};
        Thread holder = new Thread(() -> hold(held));
        Thread collector = new Thread(System::gc);

        holder.start();
        while (!isHeld())
            Thread.sleep(1);
        collector.start();
        collector.join(100);
        System.out.println("the collection waits: " + collector.isAlive());
        System.out.println("the holder is in " + holder.getStackTrace()[0].getMethodName());

        Thread bystander = new Thread(() -> increment(other));
        bystander.start();
        bystander.join();
        letGo();
        collector.join();
        holder.join();
        System.out.println(held[0] + " " + other[0]);
        collectAmongOverlappingSections();
    }

    /** Some section is nearly always open, and still each collection gets its turn. */
    static void collectAmongOverlappingSections() throws InterruptedException {
        int[][] counts = new int[3][1];
        Thread[] threads = new Thread[counts.length];
        for (int i = 0; i < threads.length; i++) {
            int[] count = counts[i];
            threads[i] = new Thread(() -> {
                int expected = 0;
                for (; !Thread.interrupted(); expected++)
                    increment(count);
                System.out.println("no write was lost: " + (count[0] == expected));
            });
            threads[i].start();
        }
        for (int i = 0; i < 200; i++)
            sink = new byte[1 << 19];
        for (Thread thread : threads) {
            thread.interrupt();
            thread.join();
        }
    }
}
