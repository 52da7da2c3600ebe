/** Causes young collections with survivors and promotion, and then a full one. */
public class Churn {
    static final Object[] kept = new Object[40];

    public static void main(String[] arguments) {
        int rounds = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 200;
        for (int i = 0; i < rounds; i++) kept[i % kept.length] = new byte[100_000];
        System.gc();
    }
}
