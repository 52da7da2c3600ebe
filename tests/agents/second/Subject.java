import java.util.function.IntSupplier;

/** The methods come in another order, on other lines, and with other constants. */
@Note("second class")
public class Subject implements Greeter {
    @Note("second field") int count = 7;
    int other = 8;
    private final int fixed;
    static volatile boolean stop;

    static String unchanged(Runnable during) {
        during.run();
        return "unchanged " + constant();
    }

    static String resolving() { return "second"; }

    static String spin(Runnable whenHot) { return "second"; }

    private int secret() { return 2; }

    String running(Runnable during) { return "second"; }

    static RuntimeException fail() {
        String.valueOf(2.5);
        return new RuntimeException();
    }

    @Note(value = "second method", numbers = {30000000000L})
    public @Typed("second type") String annotated(@Note("second parameter") int x) { return ""; }

    IntSupplier lambda() { return () -> 2; }

    void empty() { count++; }

    int getter() { return -other; }

    static int constant() { return 2; }

    Subject(Runnable during) { fixed = 2; }
}

interface Greeter {
    default String greet() { return "second greeting"; }
}
