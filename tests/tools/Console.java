import com.sun.tools.attach.VirtualMachine;
import java.lang.management.ManagementFactory;
import javax.management.ObjectName;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** Reaches a process as jconsole and VisualVM do. */
public class Console {
    public static void main(String[] arguments) throws Exception {
        System.out.println(VirtualMachine.list().stream().filter(vm -> vm.id().equals(arguments[0]))
                .map(vm -> vm.displayName()).toList());

        var vm = VirtualMachine.attach(arguments[0]);
        System.out.println(vm.getSystemProperties().get("java.vm.name"));
        var address = new JMXServiceURL(vm.startLocalManagementAgent());
        System.out.println(vm.getAgentProperties().get("sun.java.command"));
        vm.detach();

        try (var connector = JMXConnectorFactory.connect(address)) {
            var server = connector.getMBeanServerConnection();
            System.out.println(
                    server.getAttribute(new ObjectName(ManagementFactory.RUNTIME_MXBEAN_NAME), "Pid"));

            var commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
            var threads = (String) server.invoke(commands, "threadPrint",
                    new Object[] {new String[] {"-l"}}, new String[] {String[].class.getName()});
            System.out.println(threads.contains("at Subject.main("));
            for (var operation : server.getMBeanInfo(commands).getOperations())
                if (operation.getName().contains("Dump")) System.out.println(operation.getName());
        }
    }
}
