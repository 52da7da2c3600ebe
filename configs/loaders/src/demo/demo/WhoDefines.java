package demo;

/** Loads the classes that its arguments name, and says which loader defined each. */
public class WhoDefines {
    static String nameOf(ClassLoader loader) {
        return loader == null ? "boot" : loader.getName();
    }

    public static void main(String[] names) throws ClassNotFoundException {
        for (String name : names) {
            Class<?> found = Class.forName(name, false, WhoDefines.class.getClassLoader());
            System.out.println(name + " is defined by " + nameOf(found.getClassLoader()));
        }
    }
}
