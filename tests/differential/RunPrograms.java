import java.util.function.IntToLongFunction;

/** Runs the generated programs whose seeds lie from the first argument up to the second. */
public class RunPrograms {
    static final int INPUTS = 200;

    public static void main(String[] args) throws ReflectiveOperationException {
        for (int seed = Integer.parseInt(args[0]); seed < Integer.parseInt(args[1]); seed++) {
            var program = (IntToLongFunction) Class.forName("P" + seed).getConstructor().newInstance();
            long checksum = 0;
            for (int input = 0; input < INPUTS; input++) {
                checksum = program.applyAsLong(input);
            }
            System.out.println("seed " + seed + ": " + checksum);
        }
    }
}
