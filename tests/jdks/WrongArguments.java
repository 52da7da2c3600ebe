import java.lang.reflect.Method;
import java.util.Map;
import java.util.TreeMap;

/** Counts what reflection throws, for long enough that compiled code starts to omit stack traces. */
public class WrongArguments {
    static int twice(int number) {
        return 2 * number;
    }

    static int length(String text) {
        return text.length();
    }

    public static void main(String[] arguments) throws Exception {
        Method twice = WrongArguments.class.getDeclaredMethod("twice", int.class);
        Method length = WrongArguments.class.getDeclaredMethod("length", String.class);
        Map<String, Integer> thrown = new TreeMap<>();

        for (int i = 0; i < 160_000; i++) {
            try {
                (i % 4 < 2 ? twice : length).invoke(null, i % 2 == 0 ? null : (Object) thrown);
            } catch (Exception e) {
                thrown.merge(i % 4 + " " + e.getClass().getSimpleName(), 1, Integer::sum);
            }
        }
        System.out.println(thrown);
    }
}
