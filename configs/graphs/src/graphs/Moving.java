package graphs;

/** Two references to one object, which a collection then moves. */
public class Moving {
    static class Cat {
        int lives = 9;
    }

    static Cat tom = new Cat();
    static Cat favourite = tom;
    static Cat felix = new Cat();

    public static void main(String[] arguments) {
        System.gc();
    }
}
