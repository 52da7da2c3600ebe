import java.lang.management.ManagementFactory;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** Asks its own JMX agent, on the loopback address, for the VM's name. */
public class Remote {
    public static void main(String[] arguments) throws Exception {
        String port = System.getProperty("com.sun.management.jmxremote.port");
        JMXServiceURL url = new JMXServiceURL("service:jmx:rmi:///jndi/rmi://127.0.0.1:" + port + "/jmxrmi");
        try (JMXConnector connector = JMXConnectorFactory.connect(url)) {
            ObjectName runtime = new ObjectName(ManagementFactory.RUNTIME_MXBEAN_NAME);
            System.out.println(connector.getMBeanServerConnection().getAttribute(runtime, "VmName"));
        }
    }
}
