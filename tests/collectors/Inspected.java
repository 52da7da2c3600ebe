/** Something for gdb to look at when it collects. */
public class Inspected {
    int count = 42;
    double ratio = 0.5;
    String[] names = {"one", null};

    void collect() {
        System.gc();
        System.identityHashCode(this);
    }

    public static void main(String[] args) {
        new Inspected().collect();
    }
}
