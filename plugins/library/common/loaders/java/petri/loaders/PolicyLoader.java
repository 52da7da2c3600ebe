package petri.loaders;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The loader of a [loader NAME] section. It carries out the plans that its policy plugin makes. */
public final class PolicyLoader extends URLClassLoader {
    // The steps of a plan. Any other is the number of a peer.
    private static final int SELF = -1;
    private static final int PARENT = -2;
    private static final int CONTEXT = -3;

    /** For resources below java/, which no policy may replace. */
    private static final int[] JDK_PLAN = {PARENT, SELF};

    /** Filled before the program starts, parents first. */
    private static final List<PolicyLoader> loaders = new ArrayList<>();

    /** The system class loader, while another stands in for it until the main class is asked for. */
    private static ClassLoader displaced;

    static {
        registerAsParallelCapable();
    }

    private final int number;

    /** The names that this thread is asking this loader for. Asking again means a cycle. */
    private final ThreadLocal<Set<String>> pending = new ThreadLocal<>();

    private PolicyLoader(String name, ClassLoader parent) {
        super(name, new URL[0], parent);
        number = loaders.size();
        loaders.add(this);
    }

    private static native int[] plan(int loader, String name, boolean isResource);

    private static native Enumeration<URL> findBootResources(String name) throws IOException;

    private static native void setSystemLoader(ClassLoader loader);

    private static ClassLoader named(String name) {
        for (PolicyLoader loader : loaders) {
            if (loader.getName().equals(name)) {
                return loader;
            }
        }
        return switch (name) {
            case "boot" -> null;
            case "platform" -> getPlatformClassLoader();
            default -> getSystemClassLoader();
        };
    }

    // The VM calls these four as it starts.

    private static void addLoader(String name, String parent) {
        new PolicyLoader(name, named(parent));
    }

    private static void addPath(String path) throws IOException {
        loaders.get(loaders.size() - 1).appendToClassPathForInstrumentation(path);
    }

    private static void install(String contextLoader) {
        Thread.currentThread().setContextClassLoader(named(contextLoader));
        setSystemLoader(named("app"));
    }

    /** The JDK's launcher takes the main class from the system class loader, whichever that is. */
    private static void prepareLaunch(String mainLoader) {
        ClassLoader system = named("app");
        ClassLoader main = named(mainLoader);
        displaced = main != system ? system : null;
        setSystemLoader(main);
    }

    /** The VM looks for this name when an agent adds a jar to the system class loader. */
    private void appendToClassPathForInstrumentation(String path) throws IOException {
        addURL(new File(path).getCanonicalFile().toURI().toURL());
    }

    private boolean enter(String name) {
        if (pending.get() == null) {
            pending.set(new HashSet<>());
        }
        return pending.get().add(name);
    }

    private void leave(String name) {
        pending.get().remove(name);
    }

    /** Whom a step other than SELF asks; null is the boot loader. */
    private ClassLoader delegateFor(int step) {
        return switch (step) {
            case PARENT -> getParent();
            case CONTEXT -> Thread.currentThread().getContextClassLoader();
            default -> loaders.get(step);
        };
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (displaced != null) {
            setSystemLoader(displaced);
            displaced = null;
        }
        Class<?> found = findLoadedClass(name);
        if (found == null && name.startsWith("java.")) {
            return (getParent() != null ? getParent() : getPlatformClassLoader()).loadClass(name);
        }
        if (found == null && enter(name)) {
            try {
                found = searchClass(name);
            } finally {
                leave(name);
            }
        }
        if (found == null) {
            throw new ClassNotFoundException(name);
        }
        return found;
    }

    private Class<?> searchClass(String name) {
        for (int step : plan(number, name, false)) {
            try {
                if (step == SELF) {
                    return defineOnce(name);
                }
                ClassLoader delegate = delegateFor(step);
                return delegate != null ? delegate.loadClass(name) : Class.forName(name, false, null);
            } catch (ClassNotFoundException notThere) {
                continue;
            }
        }
        return null;
    }

    /** No lock is held while delegating, so loaders that ask each other cannot deadlock. */
    private Class<?> defineOnce(String name) throws ClassNotFoundException {
        synchronized (getClassLoadingLock(name)) {
            Class<?> found = findLoadedClass(name);
            return found != null ? found : findClass(name);
        }
    }

    @Override
    public URL getResource(String name) {
        try {
            Enumeration<URL> found = searchResources(name, false);
            return found.hasMoreElements() ? found.nextElement() : null;
        } catch (IOException unreadable) {
            return null;
        }
    }

    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
        return searchResources(name, true);
    }

    private Enumeration<URL> searchResources(String name, boolean wantsAll) throws IOException {
        // Two steps may lead to one file. URL.equals would look up host names.
        Map<String, URL> found = new LinkedHashMap<>();
        String key = "/" + name;
        if (enter(key)) {
            try {
                for (int step : name.startsWith("java/") ? JDK_PLAN : plan(number, name, true)) {
                    if (wantsAll || found.isEmpty()) {
                        for (URL url : resourcesAt(step, name, wantsAll)) {
                            found.putIfAbsent(url.toString(), url);
                        }
                    }
                }
            } finally {
                leave(key);
            }
        }
        return Collections.enumeration(found.values());
    }

    private List<URL> resourcesAt(int step, String name, boolean wantsAll) throws IOException {
        ClassLoader source = step == SELF ? this : delegateFor(step);
        if (source == null) {
            return Collections.list(findBootResources(name));
        }
        if (wantsAll) {
            return Collections.list(step == SELF ? findResources(name) : source.getResources(name));
        }
        URL url = step == SELF ? findResource(name) : source.getResource(name);
        return url != null ? List.of(url) : List.of();
    }
}
