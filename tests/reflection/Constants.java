import static org.objectweb.asm.Opcodes.*;

import java.lang.invoke.*;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import java.util.function.Consumer;
import org.objectweb.asm.*;

/** Links constants and call sites that javac never writes, and prints what becomes of each. */
public class Constants {
    static final String PREFIX = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;";
    static final Handle ECHO = new Handle(H_INVOKESTATIC, "Constants", "echo",
        PREFIX + "Ljava/lang/Class;[Ljava/lang/Object;)Ljava/lang/Object;", false);
    static final Handle SITE = new Handle(H_INVOKESTATIC, "Constants", "site",
        PREFIX + "Ljava/lang/invoke/MethodType;)Ljava/lang/Object;", false);
    static final int fixed = "final".length();
    private static int secret;
    static int bootstraps, classCount;

    static Object echo(MethodHandles.Lookup lookup, String name, Class<?> type, Object... arguments) {
        bootstraps++;
        return switch (name) {
            case "null" -> null;
            case "ints" -> new int[] {1, 2};
            case "first" -> arguments[0];
            case "fail" -> throw new IllegalStateException("no");
            default -> Arrays.deepToString(arguments);
        };
    }

    static Object site(MethodHandles.Lookup lookup, String name, MethodType type) {
        bootstraps++;
        return switch (name) {
            case "good" -> new ConstantCallSite(MethodHandles.constant(Object.class, "linked"));
            case "mistyped" -> new ConstantCallSite(MethodHandles.constant(int.class, 1));
            case "error" -> throw new AssertionError("no");
            default -> null;
        };
    }

    /** Runs the code twice, to show what was remembered. */
    static void run(Consumer<MethodVisitor> code) throws Exception {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V17, ACC_PUBLIC, "Made" + ++classCount, null, "java/lang/Object", null);
        MethodVisitor method = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "run", "()Ljava/lang/Object;", null, null);
        code.accept(method);
        method.visitInsn(ARETURN);
        method.visitMaxs(0, 0);
        Class<?> made = MethodHandles.lookup().defineClass(writer.toByteArray());

        bootstraps = 0;
        for (int i = 0; i < 2; i++)
            try {
                System.out.print(made.getMethod("run").invoke(null) + "; ");
            } catch (InvocationTargetException failure) {
                String message = failure.getCause().getMessage();
                boolean isAboutModules = message != null && message.contains("does not export");
                System.out.print(failure.getCause().getClass() + (isAboutModules ? message.replaceAll("@\\w+", "") : "") + "; ");
            }
        System.out.println(bootstraps + " bootstraps");
    }

    static void load(Object constant) throws Exception {
        run(code -> code.visitLdcInsn(constant));
    }

    static ConstantDynamic dynamic(String name, Object... arguments) {
        return new ConstantDynamic(name, "Ljava/lang/Object;", ECHO, arguments);
    }

    public static void main(String[] arguments) throws Exception {
        load(dynamic("all", 1, 2L, 3f, 4d, "text", Type.getType("[I"), Type.getType("(J)V"), ECHO));
        load(dynamic("null"));
        load(dynamic("lone", dynamic("null")));
        load(dynamic("lone", dynamic("ints")));
        load(dynamic("fail"));
        load(dynamic("outer", dynamic("fail")));
        load(new ConstantDynamic("first", "Ljava/lang/String;", ECHO, 1));
        run(code -> {
            code.visitLdcInsn(new ConstantDynamic("first", "J", ECHO, 7));
            code.visitMethodInsn(INVOKESTATIC, "java/lang/Long", "valueOf", "(J)Ljava/lang/Long;", false);
        });
        for (String name : new String[] {"good", "mistyped", "error", "null"})
            run(code -> code.visitInvokeDynamicInsn(name, "()Ljava/lang/Object;", SITE));

        load(Type.getType("(LAbsent;)V"));
        load(Type.getType("(Ljava/lang/AbstractStringBuilder;)V"));
        load(Type.getType("Ljdk/internal/misc/VM;"));
        load(new Handle(H_GETSTATIC, "Constants", "secret", "I", false));
        load(new Handle(H_PUTSTATIC, "Constants", "fixed", "I", false));
        load(new Handle(H_GETFIELD, "Constants", "bootstraps", "I", false));
        load(new Handle(H_GETSTATIC, "Constants", "absent", "I", false));
        load(new Handle(H_INVOKESTATIC, "java/util/List", "of", "()Ljava/util/List;", true));
        load(new Handle(H_INVOKESTATIC, "java/util/List", "of", "()Ljava/util/List;", false));
        load(new Handle(H_INVOKEINTERFACE, "java/lang/String", "length", "()I", true));
        load(new Handle(H_INVOKEVIRTUAL, "java/lang/String", "absent", "()I", false));
        load(new Handle(H_INVOKEVIRTUAL, "java/lang/invoke/MethodHandle", "invokeExact", "(J)I", false));
        load(new Handle(H_NEWINVOKESPECIAL, "java/lang/String", "<init>", "([C)V", false));
    }
}
