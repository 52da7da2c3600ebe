import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Touching a mapped file past its end, after it has shrunk, throws and does not end the VM. */
public class ShrunkenMapping {
    static final int SIZE = 1 << 16;
    static long sink;

    static void read(ByteBuffer buffer) {
        for (int i = 0; i < SIZE; i += 8) sink += buffer.getLong(i);
    }

    static void write(ByteBuffer buffer) {
        for (int i = 0; i < SIZE; i++) buffer.put(i, (byte) i);
    }

    /** From compiled code the error may come a little after the access. */
    static void expectError(String name, Runnable access) {
        try {
            for (int round = 0; round < 100; round++) {
                access.run();
                Thread.yield();
            }
            System.out.println(name + " went unnoticed");
        } catch (InternalError e) {
            System.out.println(name + " threw InternalError");
        }
    }

    static void shrinkAfter(int rounds) throws Exception {
        try (FileChannel file = FileChannel.open(Path.of("mapped" + rounds), StandardOpenOption.CREATE_NEW,
                StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE)) {
            ByteBuffer buffer = file.map(FileChannel.MapMode.READ_WRITE, 0, SIZE);
            for (int round = 0; round < rounds; round++) {
                write(buffer);
                read(buffer);
            }
            file.truncate(SIZE / 2);
            expectError("reading", () -> read(buffer));
            expectError("writing", () -> write(buffer));
            expectError("copying", () -> buffer.get(0, new byte[SIZE]));
            System.out.println("the rest holds " + buffer.get(7));
        }
    }

    public static void main(String[] arguments) throws Exception {
        shrinkAfter(1);
        shrinkAfter(100);
    }
}
