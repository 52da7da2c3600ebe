import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.Random;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Methods whose blocks jump to each other at random, as no Java source can: their loops have several
 * entries, and some are entered by an exception. Prints a hash for each seed.
 */
public class TangledLoops implements Opcodes {
    static final int VALUE = 0;
    static final int FUEL = 1;
    static final int OTHER = 2;

    static void writeBlock(MethodVisitor code, Random random, Label[] blocks, Label exit) {
        code.visitIincInsn(FUEL, -1);
        code.visitVarInsn(ILOAD, FUEL);
        code.visitJumpInsn(IFLE, exit);

        code.visitVarInsn(ILOAD, random.nextBoolean() ? VALUE : OTHER);
        code.visitLdcInsn(random.nextInt() | 1);
        code.visitInsn(IMUL);
        code.visitVarInsn(ILOAD, FUEL);
        code.visitIntInsn(BIPUSH, 7);
        code.visitInsn(IAND);
        code.visitInsn(random.nextInt(4) == 0 ? IDIV : IADD);
        code.visitInsn(DUP);
        code.visitVarInsn(ISTORE, random.nextBoolean() ? VALUE : OTHER);
        code.visitJumpInsn(IFLT, blocks[random.nextInt(blocks.length)]);
    }

    static byte[] generate(int seed) {
        Random random = new Random(seed);
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
        writer.visit(V11, ACC_PUBLIC, "Tangle" + seed, null, "java/lang/Object", null);
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "run", "(III)I", null, null);
        Label[] blocks = new Label[2 + random.nextInt(5)];
        java.util.Arrays.setAll(blocks, i -> new Label());
        Label exit = new Label();
        Label handler = new Label();

        code.visitTryCatchBlock(blocks[0], exit, handler, null);
        code.visitVarInsn(ILOAD, VALUE);
        code.visitJumpInsn(IFLT, blocks[random.nextInt(blocks.length)]);
        for (Label block : blocks) {
            code.visitLabel(block);
            writeBlock(code, random, blocks, exit);
        }
        code.visitJumpInsn(GOTO, blocks[random.nextInt(blocks.length)]);

        code.visitLabel(exit);
        code.visitVarInsn(ILOAD, VALUE);
        code.visitVarInsn(ILOAD, OTHER);
        code.visitInsn(IXOR);
        code.visitInsn(IRETURN);

        code.visitLabel(handler);
        code.visitInsn(POP);
        code.visitJumpInsn(GOTO, blocks[random.nextInt(blocks.length)]);
        code.visitMaxs(0, 0);
        return writer.toByteArray();
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        for (int seed = 0; seed < Integer.parseInt(args[0]); seed++) {
            Method run = MethodHandles.lookup().defineClass(generate(seed))
                .getMethod("run", int.class, int.class, int.class);
            int hash = seed;
            for (int round = 0; round < 60; round++) {
                hash = hash * 31 + (int) run.invoke(null, hash, seed % 2 == 0 ? 5 : 200, round);
            }
            System.out.println(hash);
        }
    }
}
