import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import sun.misc.Unsafe;

/** Prints the percentage of links in many short chains that stay near after a young collection. */
public final class Neighbours {
    private static final int NEAR = 128 / 8;

    static class Link {
        Link next;
    }

    /** Alternating classes keep a chain from being copied as a run. */
    static final class WideLink extends Link {
        long number;
    }

    static Object litter;

    public static void main(String[] args) throws ReflectiveOperationException {
        Link[] chains = new Link[40_000];
        for (int i = 0; i < chains.length; i++) {
            for (int length = 0; length < 40; length++) {
                Link link = length % 2 == 0 ? new Link() : new WideLink();
                link.next = chains[i];
                chains[i] = link;
            }
        }
        for (WeakReference<Object> canary = new WeakReference<>(new Object());
                !canary.refersTo(null); ) {
            litter = new byte[1000];
        }

        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Unsafe unsafe = (Unsafe) field.get(null);
        long offset = unsafe.objectFieldOffset(Link.class.getDeclaredField("next"));
        int near = 0;
        int links = 0;
        for (Link chain : chains) {
            for (Link link = chain; link.next.next != null; link = link.next, links++) {
                int distance = unsafe.getInt(link, offset) - unsafe.getInt(link.next, offset);
                near += Math.abs(distance) <= NEAR ? 1 : 0;
            }
        }
        System.out.println(100L * near / links);
    }
}
