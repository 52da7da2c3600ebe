import javax.tools.ToolProvider;

/** Runs javac once for each argument file, in one VM, which is many times faster than one each. */
public class CompileEach {
    public static void main(String[] argumentFiles) {
        int status = 0;
        for (String file : argumentFiles) {
            status |= ToolProvider.getSystemJavaCompiler().run(null, null, null, "@" + file);
        }
        System.exit(status);
    }
}
