import static org.objectweb.asm.Opcodes.*;

import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;

/** Links a method that returns a String as a Number. */
public class IllTyped extends ClassLoader {
    public static void main(String[] arguments) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V17, ACC_PUBLIC, "Liar", null, "java/lang/Object", null);
        MethodVisitor code = writer.visitMethod(ACC_STATIC, "lie", "()Ljava/lang/Number;", null, null);
        code.visitLdcInsn("seven");
        code.visitInsn(ARETURN);
        code.visitMaxs(0, 0);
        byte[] bytes = writer.toByteArray();
        try {
            new IllTyped().defineClass("Liar", bytes, 0, bytes.length).getConstructors();
            System.out.println("linked");
        } catch (VerifyError error) {
            System.out.println(error.getMessage());
        }
    }
}
