import java.net.URL;
import java.net.URLClassLoader;
import java.util.*;
import petri.Heap;

/** Asks for pictures through petri.Heap. */
public class Asking {
    public static class Mixed {
        byte small = -3;
        long large = 1L << 40;
        String name = "<i>";
    }

    static final List<Object> listeners = new ArrayList<>();

    static void leakLoader() throws Exception {
        URL[] path = {Asking.class.getProtectionDomain().getCodeSource().getLocation()};
        ClassLoader loader = new URLClassLoader("plugin", path, null);
        listeners.add(loader.loadClass("Asking$Mixed").getConstructor().newInstance());
    }

    public static void main(String[] arguments) throws Exception {
        Mixed mine = new Mixed();
        long answer = arguments.length - 42;
        leakLoader();
        Heap.draw("objects.dot", mine);
        Heap.draw(Heap.View.LAYOUT, "layout.svg", mine);
        Heap.draw(Heap.View.THREADS, "threads.svg");
        Heap.draw(Heap.View.LOADERS, "loaders.dot");
        Heap.draw(Heap.View.PATH_TO_ROOT, "path.dot", listeners.get(0).getClass().getClassLoader());
        System.out.println(Heap.sizeOf(mine) + " " + Heap.spaceOf(mine) + " " + Heap.ageOf(mine));
        try {
            Heap.draw("missing/heap.dot");
        } catch (java.io.UncheckedIOException failure) {
            System.out.println(failure.getCause().getMessage());
        }
    }
}
