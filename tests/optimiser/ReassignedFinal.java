import java.lang.invoke.MethodHandles;
import java.util.function.IntSupplier;
import org.objectweb.asm.*;

/** A class older than version 53 may set a final static outside its initialiser. */
public class ReassignedFinal implements Opcodes {
    public static void main(String[] arguments) throws ReflectiveOperationException {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V1_8, ACC_PUBLIC, "Old", null, "java/lang/Object", new String[] {"java/util/function/IntSupplier"});
        writer.visitField(ACC_STATIC | ACC_FINAL, "count", "I", null, null);

        MethodVisitor code = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
        code.visitVarInsn(ALOAD, 0);
        code.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        code.visitInsn(RETURN);
        code.visitMaxs(0, 0);

        code = writer.visitMethod(ACC_PUBLIC, "getAsInt", "()I", null, null);
        code.visitFieldInsn(GETSTATIC, "Old", "count", "I");
        code.visitInsn(ICONST_1);
        code.visitInsn(IADD);
        code.visitInsn(DUP);
        code.visitFieldInsn(PUTSTATIC, "Old", "count", "I");
        code.visitInsn(IRETURN);
        code.visitMaxs(0, 0);

        var counter = (IntSupplier) MethodHandles.lookup().defineClass(writer.toByteArray()).getConstructor().newInstance();
        for (int i = 1; i < 5000; i++) counter.getAsInt();
        System.out.println(counter.getAsInt());
    }
}
