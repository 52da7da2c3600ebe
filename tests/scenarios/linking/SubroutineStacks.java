// Subroutines run with operands beneath their return addresses, and may change those operands.
// jars: asm.jar
import static org.objectweb.asm.Opcodes.*;

import java.util.function.Consumer;
import org.objectweb.asm.*;

public class SubroutineStacks extends ClassLoader {
    static void collect(MethodVisitor m) {
        m.visitMethodInsn(INVOKESTATIC, "java/lang/System", "gc", "()V", false);
    }

    static void length(MethodVisitor m) {
        m.visitMethodInsn(INVOKEVIRTUAL, "java/lang/String", "length", "()I", false);
    }

    static void enter(MethodVisitor m, Label subroutine, int local) {
        m.visitLabel(subroutine);
        m.visitVarInsn(ASTORE, local);
    }

    static void intThenReference(MethodVisitor m) {
        Label first = new Label(), second = new Label();
        m.visitLdcInsn(2_000_000_000);
        m.visitJumpInsn(JSR, first);
        m.visitVarInsn(ISTORE, 2);
        m.visitVarInsn(ALOAD, 0);
        m.visitJumpInsn(JSR, second);
        length(m);
        m.visitVarInsn(ILOAD, 2);
        m.visitInsn(IADD);
        m.visitInsn(IRETURN);
        for (Label subroutine : new Label[] {first, second}) {
            enter(m, subroutine, 1);
            collect(m);
            m.visitVarInsn(RET, 1);
        }
    }

    static void pushes(MethodVisitor m) {
        Label subroutine = new Label();
        for (int i = 0; i < 2; i++) {
            m.visitJumpInsn(JSR, subroutine);
            length(m);
            m.visitInsn(IADD);
            m.visitVarInsn(ISTORE, 2 + i);
        }
        m.visitVarInsn(ILOAD, 2);
        m.visitVarInsn(ILOAD, 3);
        m.visitInsn(IADD);
        m.visitInsn(IRETURN);
        enter(m, subroutine, 1);
        m.visitIntInsn(BIPUSH, 100);
        m.visitVarInsn(ALOAD, 0);
        collect(m);
        m.visitVarInsn(RET, 1);
    }

    static void replacesOperands(MethodVisitor m) {
        Label subroutine = new Label();
        m.visitLdcInsn(2_000_000_000);
        m.visitInsn(DUP);
        m.visitInsn(IADD);
        collect(m);
        m.visitInsn(ICONST_1);
        m.visitJumpInsn(JSR, subroutine);
        length(m);
        m.visitInsn(IRETURN);
        enter(m, subroutine, 1);
        m.visitInsn(POP2);
        m.visitVarInsn(ALOAD, 0);
        m.visitVarInsn(RET, 1);
    }

    static void returnsFromTwo(MethodVisitor m) {
        Label outer = new Label(), inner = new Label();
        m.visitJumpInsn(JSR, outer);
        length(m);
        m.visitInsn(IRETURN);
        m.visitLabel(outer);
        m.visitJumpInsn(JSR, inner);
        m.visitInsn(POP2);
        m.visitInsn(IRETURN);
        m.visitLabel(inner);
        m.visitInsn(SWAP);
        m.visitVarInsn(ASTORE, 1);
        m.visitVarInsn(ASTORE, 2);
        m.visitVarInsn(ALOAD, 0);
        collect(m);
        m.visitVarInsn(RET, 1);
    }

    static void storesForCaller(MethodVisitor m) {
        Label outer = new Label(), inner = new Label();
        m.visitJumpInsn(JSR, outer);
        length(m);
        m.visitInsn(IRETURN);
        m.visitLabel(outer);
        m.visitJumpInsn(JSR, inner);
        m.visitVarInsn(ALOAD, 0);
        collect(m);
        m.visitVarInsn(RET, 1);
        enter(m, inner, 2);
        m.visitVarInsn(ASTORE, 1);
        m.visitVarInsn(RET, 2);
    }

    static void returnsFromHandler(MethodVisitor m) {
        Label subroutine = new Label(), start = new Label(), handler = new Label();
        m.visitTryCatchBlock(start, handler, handler, null);
        m.visitJumpInsn(JSR, subroutine);
        length(m);
        m.visitInsn(IRETURN);
        enter(m, subroutine, 1);
        m.visitLabel(start);
        m.visitInsn(ACONST_NULL);
        m.visitInsn(ATHROW);
        m.visitLabel(handler);
        m.visitInsn(POP);
        m.visitVarInsn(ALOAD, 0);
        collect(m);
        m.visitVarInsn(RET, 1);
    }

    static void run(String title, Consumer<MethodVisitor> body) throws Exception {
        ClassWriter w = new ClassWriter(0);
        w.visit(V1_4, ACC_PUBLIC, "Old", null, "java/lang/Object", null);
        MethodVisitor m = w.visitMethod(ACC_PUBLIC | ACC_STATIC, "f", "(Ljava/lang/String;)I", null, null);
        body.accept(m);
        m.visitMaxs(4, 4);
        byte[] bytes = w.toByteArray();
        Class<?> old = new SubroutineStacks().defineClass("Old", bytes, 0, bytes.length);
        System.out.println(title + ": " + old.getMethod("f", String.class).invoke(null, "ab".repeat(3)));
    }

    public static void main(String[] args) throws Exception {
        run("an int, then a reference", SubroutineStacks::intThenReference);
        run("pushes", SubroutineStacks::pushes);
        run("replaces operands", SubroutineStacks::replacesOperands);
        run("returns from two", SubroutineStacks::returnsFromTwo);
        run("stores its caller's address", SubroutineStacks::storesForCaller);
        run("returns from a handler", SubroutineStacks::returnsFromHandler);
    }
}
