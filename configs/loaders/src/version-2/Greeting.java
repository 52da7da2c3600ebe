import java.util.function.Supplier;

public class Greeting implements Supplier<String> {
    @Override
    public String get() {
        return "Hello from version 2";
    }
}
