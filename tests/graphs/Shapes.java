import java.util.Random;

/** Draws as many seeded, long and tangled lists as its argument says, so that each gets rearranged. */
public class Shapes {
    static class Node { Node next, other, leaf; }

    public static void main(String[] arguments) {
        for (int seed = 0; seed < Integer.parseInt(arguments[0]); seed++) {
            Random random = new Random(seed);
            Node[] nodes = new Node[6 + random.nextInt(20)];
            for (int i = 0; i < nodes.length; i++) {
                nodes[i] = new Node();
                if (i == nodes.length / 2 && seed % 2 == 0) System.gc();
            }
            for (int i = 0; i + 1 < nodes.length; i++) {
                nodes[i].next = nodes[i + 1];
                if (random.nextInt(4) == 0) nodes[i].other = nodes[random.nextInt(nodes.length)];
                if (random.nextInt(3 + seed % 9) == 0) nodes[i].leaf = new Node();
            }
            petri.Heap.draw("shape.svg", nodes[0]);
        }
    }
}
