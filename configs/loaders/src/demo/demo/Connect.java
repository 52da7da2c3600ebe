package demo;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;

/** Plain JDBC. It never names a driver: DriverManager has to find one. */
public class Connect {
    public static void main(String[] arguments) {
        try (Connection connection = DriverManager.getConnection("jdbc:h2:mem:")) {
            System.out.println("connected to " + connection.getMetaData().getDatabaseProductName()
                    + ", with the driver of " + WhoDefines.nameOf(connection.getClass().getClassLoader()));
        } catch (SQLException failure) {
            System.out.println(failure.getMessage());
        }
    }
}
