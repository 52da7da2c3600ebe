package graphs;

import petri.Heap;

/** Draws a class's static fields once it is linked, and again once it is initialised. */
public class Preparation {
    static class Budget {
        static int rent = 900;
        static double rate = 0.05;
        static boolean balanced = true;
        static String owner = "Ada";
    }

    public static void main(String[] arguments) {
        Budget.class.getDeclaredFields(); // Reflection links a class, and does not initialise it.
        Heap.draw(Heap.View.CONSTANT_POOL, "prepared.svg", Budget.class);
        System.out.println("the rent is " + Budget.rent);
        Heap.draw(Heap.View.CONSTANT_POOL, "initialised.svg", Budget.class);
    }
}
