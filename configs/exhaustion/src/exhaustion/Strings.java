package exhaustion;

/** Interns strings and keeps them. */
public class Strings {
    static int count;

    public static void main(String[] arguments) throws Exception {
        String padding = "-".repeat(200);
        Exhaust.keepMaking("strings", Integer.MAX_VALUE, () -> (padding + count++).intern());
    }
}
