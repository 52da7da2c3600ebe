/** As two agents with the prefixes a_ and b_ would have left it. See changer.c. */
public class Wrapped {
    static int found() { return 10 * a_found(); }

    static int a_found() { return 10 * b_a_found(); }

    static native int b_a_found();

    static int registered() { return -b_registered(); }

    static native int b_registered();

    static native int replaced();

    static native void register();

    /** Its arguments are commands for jcmd. */
    public static void main(String[] arguments) throws Exception {
        String jcmd = System.getProperty("java.home") + "/bin/jcmd";
        for (String command : arguments) {
            new ProcessBuilder(jcmd, "" + ProcessHandle.current().pid(), command).inheritIO()
                .start().waitFor();
        }
        register();
        System.out.println(found() + " " + registered() + " " + replaced());
    }
}
