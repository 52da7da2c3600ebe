import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;

/** Prints, for each argument, what the program sees of one option. */
public class Effects {
    static int traceDepth(int calls) {
        return calls > 0 ? traceDepth(calls - 1) : new Throwable().getStackTrace().length;
    }

    static int read(int[] values, int index) {
        return values[index];
    }

    static boolean tracesStayWhole() {
        for (int i = 0; i < 50_000; i++) {
            try {
                read(new int[1], 1);
            } catch (ArrayIndexOutOfBoundsException e) {
                if (e.getMessage() == null) return false;
            }
        }
        return true;
    }

    static Integer box(int number) {
        return number;
    }

    static boolean sharesBoxes() {
        for (int i = 0; i < 50_000; i++) if (box(900) != box(900)) return false;
        return true;
    }

    static boolean explainsNull() {
        try {
            return read(null, 0) < 0;
        } catch (NullPointerException e) {
            return e.getMessage() != null;
        }
    }

    static boolean hasRoom(Runnable allocation) {
        try {
            allocation.run();
            return true;
        } catch (OutOfMemoryError e) {
            return false;
        }
    }

    /** With no instance: where reflection runs on method handles, their caches would keep the class. */
    @SuppressWarnings("deprecation")
    static WeakReference<Class<?>> defineClass() {
        return new WeakReference<>(Proxy.getProxyClass(new ClassLoader() {}, Runnable.class));
    }

    static boolean unloads() {
        WeakReference<Class<?>> defined = defineClass();
        System.gc();
        return defined.get() == null;
    }

    static Object see(String what) throws Exception {
        return switch (what) {
            case "depth" -> traceDepth(3000);
            case "traces" -> tracesStayWhole();
            case "boxes" -> sharesBoxes();
            case "null" -> explainsNull();
            case "direct" -> hasRoom(() -> ByteBuffer.allocateDirect(1 << 20));
            case "heap" -> hasRoom(() -> read(new int[1 << 28], 0));
            case "unloads" -> unloads();
            case "resident" -> Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]) / 256;
            case "processors" -> Runtime.getRuntime().availableProcessors();
            case "memory" -> ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
            default -> ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).getVMOption(what).getValue();
        };
    }

    public static void main(String[] arguments) throws Exception {
        for (String what : arguments) System.out.println(see(what));
    }
}
