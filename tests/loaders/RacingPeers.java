import java.util.concurrent.CyclicBarrier;

/** Two threads enter a cycle of peers from its two ends at once. The context loader is billing. */
public class RacingPeers {
    public static void main(String[] arguments) throws Exception {
        ClassLoader billing = Thread.currentThread().getContextClassLoader();
        ClassLoader orders = RacingPeers.class.getClassLoader();
        CyclicBarrier start = new CyclicBarrier(2);
        Class<?>[] seen = new Class<?>[2];
        Thread other = new Thread(() -> {
            try {
                start.await();
                seen[0] = billing.loadClass("orders.Order");
                seen[1] = billing.loadClass("billing.Invoice");
            } catch (Exception failure) {
                throw new IllegalStateException(failure);
            }
        });
        other.start();
        start.await();
        Class<?> invoice = orders.loadClass("billing.Invoice");
        Class<?> order = orders.loadClass("orders.Order");
        other.join();
        System.out.println(seen[0] == order && seen[1] == invoice);
    }
}
