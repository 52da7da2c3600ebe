// One thread waits in a JNI library, in each of the named ways, until another releases it.
import java.util.concurrent.FutureTask;

public class NativeWaits {
    static native void prepare();
    static native void release();
    static native boolean await(String way);
    static native long getAge();
    static native long lookUp();

    public static void main(String[] args) throws Exception {
        System.load(args[0]);
        if (getAge() != 0) throw new AssertionError("a file's age is " + getAge());
        for (String way : args[1].split(",")) {
            prepare();
            FutureTask<Boolean> waiter = new FutureTask<>(() -> await(way));
            new Thread(waiter).start();
            Thread.sleep(5);
            release();
            if (!waiter.get()) throw new AssertionError(way);
        }
        System.out.println(System.nanoTime() + " " + lookUp());
    }
}
