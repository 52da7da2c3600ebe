/** Spends its time under known frames, for gdb and perf to find. */
public class Nested {
    static final RuntimeException FAILURE = new RuntimeException();
    static volatile boolean stops;

    static long inner(long value) throws Exception {
        for (int i = 0; i < 20_000; i++) value = value * 31 + (value >>> 7);
        if (stops) stop();
        return value;
    }

    static void fail() {
        throw FAILURE;
    }

    static void pass() {
        fail();
    }

    /** An exception drops frames that never put their caller's frame pointer back. */
    static long middle(long value) throws Exception {
        try {
            pass();
        } catch (RuntimeException expected) {
            value++;
        }
        return inner(value) + 1;
    }

    static long interpreted(long value) throws Exception {
        return middle(value) + 1;
    }

    static long outer(long value) throws Exception {
        return interpreted(value) + 1;
    }

    static void stop() throws Exception {
        System.out.println("ready");
        System.in.read();
        stops = false;
    }

    public static void main(String[] arguments) throws Exception {
        long value = 0;
        for (int round = Integer.parseInt(arguments[0]); round >= 0; round--) {
            stops = round == 0;
            value = outer(value);
        }
    }
}
