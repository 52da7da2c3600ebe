package webapp;

import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;

/** A web application that starts a thread, and forgets to stop it when it is undeployed. */
public class Reminder implements ServletContextListener {
    private static void remind() {
        try {
            Thread.sleep(Long.MAX_VALUE);
        } catch (InterruptedException stopped) {
            // Nobody ever does.
        }
    }

    @Override
    public void contextInitialized(ServletContextEvent event) {
        new Thread(Reminder::remind, "reminder of " + event.getServletContext().getContextPath()).start();
    }
}
