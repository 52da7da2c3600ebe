// The handler of a stack overflow has the stack that the unwound frames gave back.
public class OverflowInHotLoop {
    static int descend(int levels) { return levels == 0 ? 0 : descend(levels - 1) + 1; }

    public static void main(String[] args) {
        for (int levels = 0; ; levels += 20) {
            try {
                descend(levels);
            } catch (StackOverflowError expected) {
                System.out.println("the handler descends " + descend(1000));
                return;
            }
        }
    }
}
