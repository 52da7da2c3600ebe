package petri;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Locale;

/** Lets a program that runs on Petri look at its own heap. Nothing here starts a collection. */
public final class Heap {
    /** What a picture shows. */
    public enum View {
        OBJECTS, CLASSES, DOMINATORS, PATH_TO_ROOT, LOADERS, THREADS, LAYOUT, CONSTANT_POOL, REFERENCE_COUNTS, HANDLES,
        SPACES
    }

    private Heap() {}

    /**
     * Draws the view that the setting graph.view names.
     *
     * @param file ends in .dot, .svg, .png or .pdf; %n in it is the picture's number
     * @param roots the objects to start from; with none, the setting graph.root decides
     */
    public static void draw(String file, Object... roots) {
        drawUnchecked(null, file, roots);
    }

    /** Draws the given view. For paths to roots and for a layout, the objects are its subject. */
    public static void draw(View view, String file, Object... objects) {
        drawUnchecked(view.name().toLowerCase(Locale.ROOT).replace('_', '-'), file, objects);
    }

    /** Writes every object, garbage included, to a new HPROF file. */
    public static void dump(String file) {
        try {
            dumpHeap(requireNonNull(file), false);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** The object's own bytes, with its header and padding. */
    public static long sizeOf(Object object) {
        return getSize(requireNonNull(object));
    }

    /** How many young collections the object has survived while young. */
    public static int ageOf(Object object) {
        return getAge(requireNonNull(object));
    }

    /** The collector's name for the space that holds the object now, such as "eden". */
    public static String spaceOf(Object object) {
        return getSpace(requireNonNull(object));
    }

    private static void drawUnchecked(String view, String file, Object[] roots) {
        try {
            drawHeap(view, requireNonNull(file), requireNonNull(roots));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static native void drawHeap(String view, String file, Object[] roots) throws IOException;

    private static native void dumpHeap(String file, boolean collect) throws IOException;

    private static native long getSize(Object object);

    private static native int getAge(Object object);

    private static native String getSpace(Object object);
}
