package exhaustion;

/** Calls itself until the stack is full. */
public class Recursion {
    static int depth;

    static void descend() {
        depth++;
        descend();
    }

    public static void main(String[] arguments) {
        try {
            descend();
        } catch (StackOverflowError error) {
            System.out.println(error);
            System.out.println("after " + depth + " calls");
        }
    }
}
