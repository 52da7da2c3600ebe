package apps;

import java.sql.Connection;
import java.sql.Driver;
import java.sql.ResultSet;
import java.util.Properties;

/** Uses H2 as a container would, through its own loader, and then through the context loader. */
public final class TwoTiers {
    private static int query(ClassLoader loader) throws Exception {
        Driver driver = (Driver) loader.loadClass("org.h2.Driver").getConstructor().newInstance();
        try (Connection connection = driver.connect("jdbc:h2:mem:", new Properties());
                ResultSet row = connection.createStatement().executeQuery("select 6 * 7")) {
            row.next();
            return row.getInt(1);
        }
    }

    public static void main(String[] args) throws Exception {
        int container = query(TwoTiers.class.getClassLoader());
        int application = query(Thread.currentThread().getContextClassLoader());
        System.out.println("answers " + container + " " + application);
    }
}
