// Two threads meet at a named pipe. Opening either end waits for the other, even a silent one.
import java.io.*;
import java.nio.file.*;
import java.util.concurrent.*;

public class NamedPipe {
    static void meet(ExecutorService others, int readerDelay, int writerDelay) throws Exception {
        CountDownLatch opened = new CountDownLatch(1);
        long start = System.currentTimeMillis();
        Future<Long> writer = others.submit(() -> {
            Thread.sleep(writerDelay);
            try (OutputStream out = Files.newOutputStream(Path.of("pipe"))) {
                long waited = System.currentTimeMillis() - start;
                opened.await();
                out.write(new byte[100_000]);
                return waited;
            }
        });
        Thread.sleep(readerDelay);
        try (InputStream in = new FileInputStream("pipe")) {
            long waited = System.currentTimeMillis() - start;
            opened.countDown();
            long count = in.transferTo(OutputStream.nullOutputStream());
            System.out.println(count + " " + (Math.min(waited, writer.get()) >= readerDelay + writerDelay));
        }
    }

    public static void main(String[] args) throws Exception {
        ExecutorService others = Executors.newCachedThreadPool();
        meet(others, 0, 20);
        meet(others, 20, 0);
        others.shutdown();
    }
}
