package exhaustion;

/** Keeps arrays of the length that its argument gives. */
public class Arrays {
    public static void main(String[] arguments) throws Exception {
        int length = Integer.parseInt(arguments[0]);
        Exhaust.keepMaking("arrays", Integer.MAX_VALUE, () -> new byte[length]);
    }
}
