package graphs;

import petri.Heap;

/** Draws one class's constant pool before its method first runs, and after. */
public class Resolution {
    static class Cat {
        int lives = 9;

        void call(String name) {}
    }

    static class Owner {
        static void greet(Cat cat) {
            if (cat.lives > 0) cat.call("Tom");
            else throw new Error();
        }
    }

    public static void main(String[] arguments) throws ClassNotFoundException {
        Class.forName(Owner.class.getName());
        Heap.draw(Heap.View.CONSTANT_POOL, "pool-before.svg", Owner.class);
        Owner.greet(new Cat());
        Heap.draw(Heap.View.CONSTANT_POOL, "pool-after.svg", Owner.class);
    }
}
