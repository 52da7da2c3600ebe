package graphs;

/** Five ways to spell one word, which make three objects. */
public class Pool {
    static String literal = "petri";
    static String folded = "pet" + "ri";
    static String copy = new String(literal);
    static String built = new StringBuilder("pet").append("ri").toString();
    static String interned = built.intern();

    public static void main(String[] arguments) {
        System.out.println("folded   == literal: " + (folded == literal));
        System.out.println("copy     == literal: " + (copy == literal));
        System.out.println("built    == literal: " + (built == literal));
        System.out.println("interned == literal: " + (interned == literal));
    }
}
