package graphs;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import petri.Heap;

/** Stops in the middle of a recursion, to show what is on the stack and what is in the heap. */
public class Areas {
    record Cell(int number, Cell rest) {}

    static int countDown(int number, Cell rest) {
        Cell cell = new Cell(number, rest);
        if (number > 1) countDown(number - 1, cell);
        else Heap.draw(Heap.View.THREADS, "stacks.svg");
        return cell.number();
    }

    public static void main(String[] arguments) {
        countDown(3, null);
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans())
            System.out.printf("%-15s %-16s %5d KB used%n", pool.getName(), pool.getType(), pool.getUsage().getUsed() >> 10);
    }
}
