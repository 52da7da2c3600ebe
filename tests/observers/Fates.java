/** One object ages and is promoted, one dies young, and one is humongous under G1. */
public class Fates {
    static Object kept, brief, large;
    static Object[] scattered, sink;

    static void allocate(int kilobytes) {
        for (int i = 0; i < kilobytes; i++) sink[0] = new byte[1008];
    }

    public static void main(String[] arguments) {
        kept = new int[100];
        brief = new long[100];
        sink = new Object[1];
        allocate(4000);
        brief = null;
        large = new byte[3 << 20];
        scattered = new Object[1000];
        for (int i = 0; i < scattered.length; i++) scattered[i] = new byte[1008];
        allocate(Integer.parseInt(arguments[0]));
    }
}
