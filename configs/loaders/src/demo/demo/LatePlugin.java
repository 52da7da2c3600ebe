package demo;

import java.sql.DriverManager;

/** Uses DriverManager once with the application's loader as the context loader, and then connects. */
public class LatePlugin {
    public static void main(String[] arguments) {
        Thread.currentThread().setContextClassLoader(ClassLoader.getSystemClassLoader());
        DriverManager.getDrivers();

        Thread.currentThread().setContextClassLoader(LatePlugin.class.getClassLoader());
        Connect.main(arguments);
    }
}
