// Two iterators of unrelated classes keep their counters at one offset, and meet at each call.
import java.util.*;

public class MergedReceivers {
    static int count(Iterator<?> items) {
        if (!items.hasNext()) return 0;
        items.next();
        return count(items) + 1;
    }

    static int count(Collection<?> items) { return count(items.iterator()); }

    public static void main(String[] args) {
        int wrong = 0;
        for (int i = 0; i < 1_000_000; i++) {
            int size = 2 + i % 3;
            List<Object> list = Arrays.asList(new Object[size]);
            if (count(i % 2 == 0 ? new ArrayList<>(list) : list) != size) wrong++;
        }
        System.out.println(wrong + " wrong");
    }
}
