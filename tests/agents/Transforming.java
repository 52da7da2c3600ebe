import com.sun.tools.attach.VirtualMachine;
import java.lang.instrument.Instrumentation;
import java.util.Optional;
import java.util.jar.JarFile;

/** Does what its first argument names. */
public class Transforming {
    static class Words {
        static String get() { return "a cat is a pet"; }
    }

    static void retransform(Instrumentation instrumentation) throws Exception {
        Agent.Replacer replacer = new Agent.Replacer("Transforming$Words", " pet", " pal");
        instrumentation.addTransformer(replacer, true);
        System.out.println(Words.get());
        instrumentation.removeTransformer(replacer);
        instrumentation.retransformClasses(Words.class);
        System.out.println(Words.get());

        instrumentation.addTransformer(new Agent.Replacer("java/util/Optional", ".empty", ".blank"),
                                       true);
        instrumentation.retransformClasses(Optional.class, Object.class, String.class);
        System.out.println(Optional.empty());
        System.out.println(instrumentation.isModifiableClass(int[].class));
    }

    static void tryEach(String[] folders) throws Exception {
        for (int i = 1; i < folders.length; i++) {
            try {
                Agent.redefine(folders[i], Class.forName("Shape"));
                System.out.println("redefined");
            } catch (RuntimeException | LinkageError e) {
                System.out.println(e);
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        switch (arguments[0]) {
            case "attach" -> VirtualMachine.attach("" + ProcessHandle.current().pid())
                .loadAgent(arguments[1], "Transforming$Words,a cat,a hen");
            case "retransform" -> retransform(Agent.instrumentation);
            case "shapes" -> tryEach(arguments);
            case "boot" -> {
                Agent.instrumentation.appendToBootstrapClassLoaderSearch(new JarFile(arguments[1]));
                System.out.println(Class.forName("Life", false, null));
            }
            default -> System.out.println(Agent.instrumentation != null);
        }
        System.out.println(Words.get());
    }
}
