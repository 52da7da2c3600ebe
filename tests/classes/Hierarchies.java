import static org.objectweb.asm.Opcodes.*;

import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;

/**
 * Makes random hierarchies in which a method is declared here and there, with any visibility, and
 * prints what each call selects and which types are subtypes. Arguments: the seed, and how many.
 */
public class Hierarchies extends ClassLoader {
    static final int[] VISIBILITIES = {ACC_PUBLIC, ACC_PUBLIC, ACC_PROTECTED, 0, 0, ACC_PRIVATE};
    static final String RESULT = "()Ljava/lang/String;";

    final Random random;
    final List<Class<?>> types = new ArrayList<>();

    Hierarchies(Random random) {
        this.random = random;
    }

    static String nameOf(Class<?> type) {
        return type.getName().replace('.', '/');
    }

    static void finish(MethodVisitor code, int opcode) {
        code.visitInsn(opcode);
        code.visitMaxs(0, 0);
    }

    void declareMethod(ClassWriter writer, String name, boolean isInterface) {
        int access = isInterface ? ACC_PUBLIC : VISIBILITIES[random.nextInt(VISIBILITIES.length)];
        if (isInterface && random.nextBoolean()) {
            writer.visitMethod(access | ACC_ABSTRACT, "m", RESULT, null, null);
            return;
        }
        MethodVisitor code = writer.visitMethod(access, "m", RESULT, null, null);
        code.visitLdcInsn(name);
        finish(code, ARETURN);
    }

    Class<?> define(Class<?> parent, boolean isInterface) {
        String name = (random.nextBoolean() ? "a/T" : "b/T") + types.size();
        String[] interfaces = types.stream().filter(type -> type.isInterface() && random.nextInt(4) == 0)
                .map(Hierarchies::nameOf).toArray(String[]::new);
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V17, ACC_PUBLIC | (isInterface ? ACC_INTERFACE | ACC_ABSTRACT : 0), name, null, nameOf(parent), interfaces);
        if (!isInterface) {
            MethodVisitor code = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
            code.visitVarInsn(ALOAD, 0);
            code.visitMethodInsn(INVOKESPECIAL, nameOf(parent), "<init>", "()V", false);
            finish(code, RETURN);
        }
        if (random.nextBoolean()) {
            declareMethod(writer, name, isInterface);
        }

        MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "call", "(L" + name + ";)Ljava/lang/String;", null, null);
        code.visitVarInsn(ALOAD, 0);
        code.visitMethodInsn(isInterface ? INVOKEINTERFACE : INVOKEVIRTUAL, name, "m", RESULT, isInterface);
        finish(code, ARETURN);

        byte[] bytes = writer.toByteArray();
        types.add(defineClass(null, bytes, 0, bytes.length));
        return types.get(types.size() - 1);
    }

    /** VMs differ in whether a conflict of defaults is an AbstractMethodError, or only its superclass. */
    static Object call(Class<?> type, Object receiver) throws ReflectiveOperationException {
        try {
            return type.getDeclaredMethod("call", type).invoke(null, receiver);
        } catch (InvocationTargetException failure) {
            return failure.getCause().getClass().getSimpleName().replace("AbstractMethod", "IncompatibleClassChange");
        }
    }

    void report() throws ReflectiveOperationException {
        for (Class<?> actual : types) {
            StringBuilder line = new StringBuilder(actual.getName());
            for (Class<?> type : types) {
                line.append(type.arrayType().arrayType().isAssignableFrom(actual.arrayType().arrayType()) ? " <" : " -");
                if (!actual.isInterface() && type.isAssignableFrom(actual)) {
                    line.append(call(type, actual.getConstructor().newInstance()));
                }
            }
            System.out.println(line);
        }
    }

    public static void main(String[] arguments) throws ReflectiveOperationException {
        Random random = new Random(Long.parseLong(arguments[0]));
        for (int round = Integer.parseInt(arguments[1]); round > 0; round--) {
            Hierarchies hierarchy = new Hierarchies(random);
            for (int i = 0; i < 5; i++) {
                hierarchy.define(Object.class, true);
            }
            Class<?> parent = Object.class;
            for (int depth = 2 + random.nextInt(9); depth > 0; depth--) {
                parent = hierarchy.define(parent, false);
            }
            hierarchy.report();
        }
    }
}
