// What the class library asks of the VM outside JNI. HotSpot gives the expected output.
import java.lang.reflect.Field;
import java.nio.*;
import java.time.Instant;
import java.util.*;
import java.util.concurrent.*;
import sun.misc.*;

public class Services {
    static class Cell { static Object shared = "static"; long count; }

    static void print(String title, Callable<?> action) {
        try {
            System.out.println(title + ": " + action.call());
        } catch (Throwable thrown) {
            System.out.println(title + ": " + thrown);
        }
    }

    static void copy(Object from, int start, Object to, int at, int count) {
        print("copy", () -> {
            System.arraycopy(from, start, to, at, count);
            return Arrays.deepToString(new Object[] {to});
        });
    }

    static void copies() {
        int[] numbers = {1, 2, 3, 4};
        copy(numbers, 0, numbers, 1, 3);
        copy("text", 0, numbers, 0, 0);
        copy(numbers, 0, "text", 0, 0);
        copy(numbers, 0, new long[1], 0, 0);
        copy(new Object[1], 0, numbers, 0, 0);
        copy(numbers, -1, numbers, 0, 0);
        copy(numbers, 0, numbers, 0, -1);
        copy(numbers, 2, numbers, 0, Integer.MAX_VALUE);
        copy(new String[2], 0, new String[1], 0, 2);
        copy(new Object[] {"a", 1}, 0, new String[2], 0, 2);
        copy(new Integer[] {1}, 0, new String[1], 0, 1);
    }

    static void unsafe() throws Exception {
        Field instance = Unsafe.class.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        Unsafe unsafe = (Unsafe) instance.get(null);
        Field shared = Cell.class.getDeclaredField("shared");
        long count = unsafe.objectFieldOffset(Cell.class.getDeclaredField("count"));
        Cell cell = (Cell) unsafe.allocateInstance(Cell.class);

        print("static", () -> unsafe.getObject(unsafe.staticFieldBase(shared), unsafe.staticFieldOffset(shared)));
        print("swap", () -> unsafe.compareAndSwapLong(cell, count, 0, -1) + " " + unsafe.compareAndSwapLong(cell, count, 0, 2) + " " + cell.count);
        print("abstract", () -> unsafe.allocateInstance(Number.class));
        print("too much", () -> unsafe.allocateMemory(Long.MAX_VALUE / 2 + 1));
        print("swapped", () -> {
            ByteBuffer buffer = ByteBuffer.allocateDirect(64).order(ByteOrder.BIG_ENDIAN);
            buffer.asIntBuffer().put(new int[] {1, 2, 3, 4, 5, 6, 7, 8});
            return Long.toHexString(buffer.getLong(8));
        });
    }

    static void signals() throws Exception {
        BlockingQueue<Signal> caught = new LinkedBlockingQueue<>();
        Signal.handle(new Signal("USR1"), caught::add);
        Signal.raise(new Signal("USR1"));
        print("signal", caught::take);
        print("unknown signal", () -> new Signal("NONE"));
        print("reserved signal", () -> Signal.handle(new Signal("SEGV"), caught::add));
    }

    public static void main(String[] args) throws Exception {
        copies();
        unsafe();
        signals();
        print("assertions", () -> List.of(Services.class.desiredAssertionStatus(), Cell.class.desiredAssertionStatus(),
                List.class.desiredAssertionStatus(), Future.class.desiredAssertionStatus(), String.class.desiredAssertionStatus()));
        print("package", () -> String.class.getPackage() + " " + (Package.getPackage("java.util") != null));
        print("property", () -> System.getProperty("dish").codePoints().sum() + " [" + System.getProperty("empty") + "]");
        print("now", () -> Math.abs(Instant.now().toEpochMilli() - System.currentTimeMillis()) < 60_000);
        print("negative sleep", () -> { Thread.sleep(-1); return null; });
        print("interrupted", () -> { Thread.currentThread().interrupt(); Thread.sleep(0); return null; });
        print("stopped before its start", () -> {
            Thread thread = new Thread(() -> System.out.println("ran"));
            thread.stop();
            thread.start();
            thread.join();
            return thread.getState();
        });
        print("array's domain", () -> Services[].class.getProtectionDomain().getCodeSource());
        print("other signal names", () -> List.of(new Signal("CLD").getNumber(), new Signal("IO").getNumber()));
        print("no library", () -> { System.load("/no/such.so"); return null; });
        print("no class", () -> Class.forName("no.Such", false, null));
    }
}
