package exhaustion;

/** Fills the heap slowly, so that ever more collections free ever less. */
public class Chain {
    static Object[] chain;
    static Object garbage;

    public static void main(String[] arguments) {
        try {
            while (true) {
                chain = new Object[] {chain};
                garbage = new byte[256];
            }
        } catch (OutOfMemoryError error) {
            chain = null;
            System.out.println(error);
        }
    }
}
