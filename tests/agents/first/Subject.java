import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.function.IntSupplier;

/** Redefining.java replaces these classes with those of ../second/Subject.java. */
@Note("first class")
public class Subject implements Greeter {
    @Note("first field") int count = 7;
    int other = 8;
    private final int fixed;
    static volatile boolean stop;

    Subject(Runnable during) {
        during.run();
        fixed = 1;
    }

    static int constant() { return 1; }

    int getter() { return count; }

    void empty() {}

    IntSupplier lambda() { return () -> 1; }

    @Note(value = "first method", numbers = {1, 2})
    public @Typed("first type") String annotated(@Note("first parameter") int x) { return ""; }

    static RuntimeException fail() { return new RuntimeException(); }

    /** All that follows the call is resolved only after the class has been redefined. */
    String running(Runnable during) {
        during.run();
        try {
            throw new IllegalStateException("first " + secret() + " " + fixed + " " + 1234567L);
        } catch (IllegalStateException e) {
            return e.getMessage() + " at " + e.getStackTrace()[0].getLineNumber();
        }
    }

    private int secret() { return 1; }

    /** Returns how often the callee's answer changed, and this body's own number. */
    static String spin(Runnable whenHot) {
        int changes = 0;
        for (int i = 0, last = constant(); !stop || last == 1; i++) {
            int now = constant();
            changes += now != last ? 1 : 0;
            last = now;
            if (i == 300_000) {
                whenHot.run();
            }
        }
        return changes + " in first";
    }

    static String resolving() { return Trigger.VALUE + " first" + constant(); }

    static String unchanged(Runnable during) {
        during.run();
        return "unchanged " + constant();
    }
}

interface Greeter {
    default String greet() { return "first greeting"; }
}

class Trigger {
    static final Object VALUE = Redefining.inInitialiser();
}

@Retention(RetentionPolicy.RUNTIME)
@interface Note {
    String value();

    long[] numbers() default {};
}

@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE_USE)
@interface Typed {
    String value();
}
