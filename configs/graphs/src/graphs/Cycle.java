package graphs;

/** Two pairs of objects that point at each other. Only one pair has a root, and a fifth object has none. */
public class Cycle {
    static class Node {
        Node other;
    }

    static Node kept;

    static Node makePair() {
        Node first = new Node();
        first.other = new Node();
        first.other.other = first;
        return first;
    }

    public static void main(String[] arguments) {
        kept = makePair();
        makePair();
        new Node();
        System.gc();
    }
}
