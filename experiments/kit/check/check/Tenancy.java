package check;

import static check.Exercise.require;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.util.Random;

/**
 * Work for a concurrent cycle, beside the threads of Races: a short-lived thread that leaves cyclic
 * garbage, holes and a dead class among the old objects, and then asks for a collection.
 */
final class Tenancy extends Thread {
    private static final int TENANTS = 1500;

    /** Only a trace can free one. */
    private static final class Tenant {
        final Tenant self = this;
        final int[] contents = new int[40];

        Tenant(int index) {
            contents[0] = contents[contents.length - 1] = index;
        }

        void check(int index) {
            require(self == this && contents[0] == index && contents[contents.length - 1] == index,
                    "an old object has been freed or lost");
        }
    }

    static final class Unloadable {
    }

    private static final Tenant[] tenants = new Tenant[TENANTS];
    private static final WeakReference<?>[] evicted = new WeakReference<?>[TENANTS];

    private final Random random;

    static {
        for (int index = 0; index < TENANTS; index++) {
            tenants[index] = new Tenant(index);
            evicted[index] = new WeakReference<>(null);
        }
    }

    Tenancy(long seed) {
        random = new Random(seed);
    }

    /** Takes back an evicted tenant, whom a trace may be about to give up. */
    static void visit(Random random) {
        int index = random.nextInt(TENANTS);
        tenants[index].check(index);
        if (random.nextInt(4) == 0 && evicted[index].get() instanceof Tenant tenant) {
            tenants[index] = tenant;
        }
    }

    private static Class<?> defineClass() {
        try (InputStream file = Tenancy.class.getResourceAsStream("Tenancy$Unloadable.class")) {
            return MethodHandles.lookup().defineHiddenClass(file.readAllBytes(), true).lookupClass();
        } catch (IOException | IllegalAccessException impossible) {
            throw new AssertionError(impossible);
        }
    }

    @Override
    public void run() {
        Class<?> defined = defineClass();
        for (int index = 0; index < TENANTS; index += 1 + random.nextInt(2)) {
            evicted[index] = new WeakReference<>(tenants[index]);
            tenants[index] = new Tenant(index);
        }
        System.gc();
        require(defined.getName().startsWith(Unloadable.class.getName()),
                "a live class has been unloaded");
    }
}
