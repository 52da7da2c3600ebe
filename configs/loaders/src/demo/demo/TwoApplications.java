package demo;

/** Runs Connect as two applications: that of its own loader, and that of the context loader. */
public class TwoApplications {
    public static void main(String[] arguments) throws ReflectiveOperationException {
        ClassLoader first = TwoApplications.class.getClassLoader();
        ClassLoader second = Thread.currentThread().getContextClassLoader();

        for (ClassLoader application : new ClassLoader[] {first, second}) {
            // DriverManager looks for drivers only once, so each application registers its own.
            Class.forName("org.h2.Driver", true, application);
            application.loadClass("demo.Connect").getMethod("main", String[].class).invoke(null, (Object) arguments);
        }
    }
}
