/**
 * Keeps replacing old chains of objects, as a cache does, for the lesson on reference counting.
 *
 * <p>With the argument "rings", each chain's last link refers back to its first.
 */
public class Chains {
    static final int CHAINS = 20_000;
    static final int LINKS = 8;
    static final int ROUNDS = 12;

    static final class Link {
        final int number;
        Link next;
        long a, b, c;

        Link(int number, Link next) {
            this.number = number;
            this.next = next;
        }
    }

    static Link newChain(int number, boolean isRing) {
        Link last = new Link(number, null);
        Link first = last;
        for (int i = 1; i < LINKS; i++) {
            first = new Link(number, first);
        }
        if (isRing) {
            last.next = first;
        }
        return first;
    }

    static void check(Link link, int number) {
        for (int i = 0; i < LINKS; i++, link = link.next) {
            if (link.number != number) {
                throw new AssertionError("chain " + number + " is damaged");
            }
        }
    }

    public static void main(String[] args) {
        boolean makesRings = args.length > 0 && args[0].equals("rings");
        Link[] chains = new Link[CHAINS];
        for (int i = 0; i < ROUNDS * CHAINS; i++) {
            int number = i % CHAINS;
            if (chains[number] != null) {
                check(chains[number], number);
            }
            chains[number] = newChain(number, makesRings);
        }
        System.out.println("intact");
    }
}
