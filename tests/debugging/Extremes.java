/** The program for test_jdb.py's harder cases. */
public class Extremes {
    static volatile String busyIn;
    static volatile Object kept;

    static int descend(int depth) {
        return descend(depth + 1) + 1;
    }

    static void overflow() {
        try {
            descend(0);
        } catch (StackOverflowError tooDeep) {
            System.out.println("overflowed");
        }
    }

    static void exhaust() {
        try {
            for (;;) {
                kept = new Object[] {kept, new byte[1000]};
            }
        } catch (OutOfMemoryError full) {
            kept = null;
            System.out.println("exhausted");
        }
    }

    /** Only a debugger can end this loop. The compiler has an intrinsic for what it calls. */
    static void spin(Object lock) {
        int bits = 0;
        synchronized (lock) {
            for (int limit = 33, i = 0; bits < limit; i++) {
                bits = Integer.bitCount(i);
                busyIn = i < 1_000_000 ? busyIn : "spin";
            }
        }
        System.out.println("freed");
    }

    static void hang() {
        try {
            Exception reason = new IllegalStateException("killed");
            for (long i = 0; ; i++) {
                busyIn = i < 1_000_000 ? busyIn : "hang";
            }
        } catch (IllegalStateException killed) {
            System.out.println(killed.getMessage());
        }
    }

    public static void main(String[] arguments) {
        overflow();
        exhaust();
        spin(new StringBuilder("lock"));
        hang();
    }
}
