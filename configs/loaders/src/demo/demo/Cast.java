package demo;

/** Casts a driver from the context loader to the class that has the same name here. */
public class Cast {
    public static void main(String[] arguments) throws ReflectiveOperationException {
        ClassLoader other = Thread.currentThread().getContextClassLoader();
        Object driver = other.loadClass("org.h2.Driver").getConstructor().newInstance();

        System.out.println("as a java.sql.Driver: version " + ((java.sql.Driver) driver).getMajorVersion());
        try {
            System.out.println("as an org.h2.Driver: version " + ((org.h2.Driver) driver).getMajorVersion());
        } catch (ClassCastException failure) {
            System.out.println(failure.getMessage());
        }
    }
}
