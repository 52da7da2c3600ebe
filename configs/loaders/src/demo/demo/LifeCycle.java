package demo;

/** Uses a class in ways that do ever more to it. */
public class LifeCycle {
    static class Cell {
        static {
            System.out.println("  Cell's initialiser runs");
        }
    }

    static class Yeast extends Cell {
        static final int CHROMOSOMES = 16;
        static int count = 1;

        static {
            System.out.println("  Yeast's initialiser runs");
        }
    }

    public static void main(String[] arguments) {
        System.out.println("a constant");
        int chromosomes = Yeast.CHROMOSOMES;
        System.out.println("an array");
        Yeast[] dish = new Yeast[chromosomes];
        System.out.println("a static field");
        Yeast.count += dish.length;
    }
}
