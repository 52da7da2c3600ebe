import java.util.Iterator;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A walk sees the stack as it was when it began, also when it goes on from within another walk. */
public class DeepWalks {
    static final StackWalker WALKER = StackWalker.getInstance();

    static String descend(int depth, Supplier<String> action) {
        return depth == 0 ? action.get() : descend(depth - 1, action);
    }

    static int countDescents(Iterator<StackWalker.StackFrame> frames) {
        int count = 0;
        while (frames.hasNext()) count += frames.next().getMethodName().equals("descend") ? 1 : 0;
        return count;
    }

    static String finishWithinAnother(Stream<StackWalker.StackFrame> outer) {
        Iterator<StackWalker.StackFrame> frames = outer.iterator();
        frames.next();
        return descend(40, () -> WALKER.walk(inner -> countDescents(frames) + " " + countDescents(inner.iterator())));
    }

    public static void main(String[] arguments) {
        for (int depth : new int[] {0, 25, 30, 31, 32, 250, 255, 256, 1500}) {
            String counts = "";
            for (int round = 0; round < 200; round++) {
                counts = descend(depth, () -> WALKER.walk(DeepWalks::finishWithinAnother));
            }
            System.out.println(counts);
        }
    }
}
