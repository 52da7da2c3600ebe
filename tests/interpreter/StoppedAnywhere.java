import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.concurrent.locks.LockSupport;

/** One thread collects while another calls through handles, over a stack littered with numbers. */
public class StoppedAnywhere {
    static volatile boolean isDone;

    static int litter(int depth, int a, int b, int c, int d, int e) {
        return depth == 0 ? a : litter(depth - 1, b, c, d, e, a);
    }

    static String pass(String text, int a, int b, int c, int d, int e) { return text; }

    public static void main(String[] arguments) throws Throwable {
        MethodHandle handle = MethodHandles.lookup().findStatic(StoppedAnywhere.class, "pass",
            MethodType.methodType(String.class, String.class, int.class, int.class, int.class, int.class, int.class));
        new Thread(() -> {
            for (int i = 0; i < 200; i++) {
                System.gc();
                LockSupport.parkNanos(20_000);
            }
            isDone = true;
        }).start();

        String text = "intact";
        while (!isDone) {
            litter(9, -1, -3, -5, -7, -9);
            text = (String) handle.invokeExact(text, -1, -3, -5, -7, -9);
        }
        System.out.println(text);
    }
}
