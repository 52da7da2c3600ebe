// Threads blocked on a full pipe and a socket leave the others running, and a long
// sleep takes no real time.
import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.concurrent.*;

public class Waiting {
    static final int SIZE = 1 << 20;

    public static void main(String[] args) throws Exception {
        long start = System.currentTimeMillis();
        Thread.sleep(TimeUnit.DAYS.toMillis(1));
        System.out.println("hours " + TimeUnit.MILLISECONDS.toHours(System.currentTimeMillis() - start));

        ExecutorService others = Executors.newCachedThreadPool();
        Pipe pipe = Pipe.open();
        Future<Integer> written = others.submit(() -> pipe.sink().write(ByteBuffer.allocate(SIZE)));
        ByteBuffer received = ByteBuffer.allocate(SIZE);
        while (received.hasRemaining()) pipe.source().read(received);
        System.out.println("piped " + written.get());

        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Future<Integer> read = others.submit(() -> server.accept().getInputStream().read());
            try (Socket client = new Socket(server.getInetAddress(), server.getLocalPort())) {
                client.getOutputStream().write(7);
                System.out.println("sent " + read.get());
            }
        }
        others.shutdown();
    }
}
