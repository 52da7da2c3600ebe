package graphs;

import petri.Heap;

/** Follows the making of one object, and then draws its bytes. */
public class Layout {
    static class Animal {
        boolean tame = true;

        Animal() {
            System.out.println("Animal's constructor sees " + this);
        }
    }

    static class Cat extends Animal {
        static {
            System.out.println("the class Cat is initialised");
        }

        short lives = 9;
        long chip = 981_000_123_456L;
        String name = "Tom";

        @Override
        public String toString() {
            return "lives = " + lives + ", name = " + name;
        }
    }

    public static void main(String[] arguments) {
        Cat cat = new Cat();
        System.out.println("new gives " + cat);
        System.out.println(Heap.sizeOf(cat) + " bytes in " + Heap.spaceOf(cat));
        synchronized (cat) {
            System.identityHashCode(cat);
            Heap.draw(Heap.View.LAYOUT, "layout.svg", cat);
        }
    }
}
