package check;

import static check.Exercise.require;

import java.util.Collections;

/** What must hold for a loader under any policy. It runs in a loader whose path is this jar. */
public final class Lookups {
    private static final ClassLoader LOADER = Lookups.class.getClassLoader();

    private static Class<?> find(String name) {
        try {
            return LOADER.loadClass(name);
        } catch (ClassNotFoundException absent) {
            return null;
        }
    }

    public static void main(String[] args) throws Exception {
        require("checked".equals(LOADER.getName()), "the loader did not define its own class");
        require(find("java.lang.String") == String.class, "the JDK's classes are not found");
        require(find("check.Absent") == null, "a class that does not exist is found");
        require(find("Absent") == null, "a class of the unnamed package is found");
        require(LOADER.getResource("check/absent.txt") == null, "a missing resource is found");
        require(LOADER.getResource("check/Lookups.class") != null,
                "the loader finds its own classes, but not its own resources");
        require(Collections.list(LOADER.getResources("check/Lookups.class")).size() == 1,
                "getResources finds one file twice: a plan repeats a step");

        Class<?>[] answers = new Class<?>[8];
        Thread[] threads = new Thread[answers.length];
        for (int i = 0; i < threads.length; i++) {
            int index = i;
            threads[i] = new Thread(() -> answers[index] = find("check.Exercise$Node"));
            threads[i].start();
        }
        for (int i = 0; i < threads.length; i++) {
            threads[i].join();
            require(answers[i] != null && answers[i] == answers[0],
                    "threads that ask for one name get different answers");
        }
    }
}
