/** An array that takes more than 4 GB in a dump, where a reference has eight bytes. */
public class Huge {
    static Object[] array = new Object[540_000_000];

    public static void main(String[] arguments) {
        petri.Heap.dump(arguments[0]);
    }
}
