import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Prints the order in which virtual threads ran. */
public class Interleaving {
    public static void main(String[] arguments) {
        StringBuffer order = new StringBuffer();
        try (ExecutorService pool = Executors.newVirtualThreadPerTaskExecutor()) {
            for (char letter = 'a'; letter <= 'z'; letter++) {
                char own = letter;
                pool.submit(() -> {
                    for (int i = 0; i < 200; i++) {
                        order.append(own);
                        Thread.sleep(i % 50 == 0 ? 1 : 0);
                    }
                    return null;
                });
            }
        }
        System.out.println(order);
    }
}
