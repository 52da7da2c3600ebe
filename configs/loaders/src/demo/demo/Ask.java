package demo;

import java.util.function.Supplier;

/** Prints its process's id, and asks one Greeting until the answer changes, or for two minutes. */
public class Ask {
    public static void main(String[] arguments) throws Exception {
        Supplier<?> greeting = (Supplier<?>) Class.forName("Greeting").getConstructor().newInstance();
        Object first = greeting.get();

        System.out.println(ProcessHandle.current().pid());
        for (int i = 0; i < 12_000 && greeting.get().equals(first); i++) {
            Thread.sleep(10);
        }
        System.out.println(first + ", and then " + greeting.get());
    }
}
