import static org.objectweb.asm.Opcodes.*;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/**
 * Makes and runs random bytecode of kinds that javac does not write: every form of dup, operands
 * kept across stores, loops and calls, locals that change type, wide indices, blocks out of order
 * and subroutines. Prints a checksum for each seed.
 */
public class StackShuffles {
    static final Type OBJECT = Type.getType(Object.class);
    static final Type[] TYPES = {Type.INT_TYPE, Type.LONG_TYPE, Type.FLOAT_TYPE, Type.DOUBLE_TYPE, OBJECT, OBJECT};
    static final int VARIABLES = 6;
    static final int STEPS = 120;
    static final int DEEPEST = 12;
    static final int CALLS = 60;

    static long checksum;
    static Object litter;

    // The generated code calls these. Allocating gives the collector chances to move things.
    public static void mix(long value) { checksum = checksum * 31 + value; litter = new byte[600]; }
    public static void mix(int value) { mix((long) value); }
    public static void mix(float value) { mix(Float.floatToIntBits(value)); }
    public static void mix(double value) { mix(Double.doubleToLongBits(value)); }
    public static void mix(Object value) { mix(value == null ? 0 : ((int[]) value)[0]); }
    public static Object box() { mix(1); return new int[] {(int) checksum}; }
    public static boolean toss() { mix(2); return (checksum >> 8) % 3 == 0; }
    public static void mayThrow() { if (toss()) throw new IllegalStateException(); }

    public static Object many(Object a, long b, Object c, int d, Object e, double f, Object g) {
        mix(a); mix(b); mix(c); mix(d); mix(e); mix(f);
        return g;
    }

    final Random random;
    final MethodVisitor code;
    final boolean hasSubroutines;
    final int firstLocal;
    final List<Type> stack = new ArrayList<>();
    final Type[] variables = new Type[VARIABLES];

    StackShuffles(Random random, MethodVisitor code, boolean hasSubroutines) {
        this.random = random;
        this.code = code;
        this.hasSubroutines = hasSubroutines;
        firstLocal = random.nextInt(4) > 0 ? 0 : hasSubroutines && random.nextInt(4) == 0 ? 65520 : 250;
    }

    void call(String name, String descriptor) { code.visitMethodInsn(INVOKESTATIC, "StackShuffles", name, descriptor, false); }
    Type top(int below) { return stack.get(stack.size() - 1 - below); }
    Type pop() { return stack.remove(stack.size() - 1); }
    Type anyType() { return TYPES[random.nextInt(TYPES.length)]; }
    int local(int variable) { return firstLocal + 2 * variable; }
    void consume() { call("mix", "(" + pop().getDescriptor() + ")V"); }

    void push(Type type) {
        int variable = random.nextInt(VARIABLES);
        for (int tries = 0; tries < 4 && variables[variable] != type; tries++) variable = random.nextInt(VARIABLES);
        int number = random.nextInt(7) - 2;

        if (variables[variable] == type) code.visitVarInsn(type.getOpcode(ILOAD), local(variable));
        else if (type == Type.INT_TYPE) code.visitLdcInsn(number);
        else if (type == Type.LONG_TYPE) code.visitLdcInsn((long) number << 31);
        else if (type == Type.FLOAT_TYPE) code.visitLdcInsn(number / 3f);
        else if (type == Type.DOUBLE_TYPE) code.visitLdcInsn(number / 3d);
        else if (number == 0) code.visitInsn(ACONST_NULL);
        else call("box", "()Ljava/lang/Object;");
        stack.add(type);
    }

    void store(int variable) {
        variables[variable] = pop();
        code.visitVarInsn(variables[variable].getOpcode(ISTORE), local(variable));
    }

    /** How many values fill the top slots, or -1 if that would split one. */
    int countValues(int slots) {
        int count = 0;
        while (slots > 0 && count < stack.size()) slots -= top(count++).getSize();
        return slots == 0 ? count : -1;
    }

    void duplicate() {
        int size = 1 + random.nextInt(2);
        int skipped = random.nextInt(3);
        int copied = countValues(size);
        int involved = countValues(size + skipped);

        if (copied < 0 || involved < 0) return;
        code.visitInsn((size == 1 ? DUP : DUP2) + skipped);
        stack.addAll(stack.size() - involved, new ArrayList<>(stack.subList(stack.size() - copied, stack.size())));
    }

    void swap() {
        if (countValues(2) != 2) return;
        code.visitInsn(SWAP);
        stack.add(stack.size() - 2, top(0));
        pop();
    }

    void discard() {
        int size = 1 + random.nextInt(2);
        int count = countValues(size);

        if (count > 0) code.visitInsn(size == 1 ? POP : POP2);
        while (count-- > 0) pop();
    }

    void compute() {
        if (top(0) == OBJECT) return;
        push(top(0));
        code.visitInsn(pop().getOpcode(random.nextBoolean() ? IADD : ISUB));
    }

    void callWithMany() {
        for (Type type : new Type[] {OBJECT, Type.LONG_TYPE, OBJECT, Type.INT_TYPE, OBJECT, Type.DOUBLE_TYPE, OBJECT}) push(type);
        call("many", "(Ljava/lang/Object;JLjava/lang/Object;ILjava/lang/Object;DLjava/lang/Object;)Ljava/lang/Object;");
        for (int i = 0; i < 6; i++) stack.remove(stack.size() - 2);
    }

    /** Code that leaves every type as it was. */
    void replaceValues() {
        int variable = random.nextInt(VARIABLES);
        Type type = stack.isEmpty() ? null : top(0);

        if (type != null) { consume(); push(type); }
        if (variables[variable] != null) { push(variables[variable]); store(variable); }
    }

    /** The body comes before the test, so it is first reached by a backward jump. */
    void loop() {
        Label body = new Label();
        Label test = new Label();

        code.visitJumpInsn(GOTO, test);
        code.visitLabel(body);
        replaceValues();
        code.visitLabel(test);
        call("toss", "()Z");
        code.visitJumpInsn(IFNE, body);
    }

    void attempt() {
        Label start = new Label();
        Label end = new Label();
        Label handler = new Label();
        Label after = new Label();

        while (!stack.isEmpty()) consume();
        code.visitTryCatchBlock(start, end, handler, "java/lang/IllegalStateException");
        code.visitLabel(start);
        replaceValues();
        call("mayThrow", "()V");
        replaceValues();
        code.visitLabel(end);
        code.visitJumpInsn(GOTO, after);
        code.visitLabel(handler);
        code.visitInsn(POP);
        replaceValues();
        code.visitLabel(after);
    }

    /** One subroutine, called while a local holds first one type and then another. */
    void callSubroutine() {
        Label subroutine = new Label();
        Label after = new Label();

        while (!stack.isEmpty()) consume();
        for (int i = 0; i < 2; i++) {
            push(anyType());
            store(0);
            code.visitJumpInsn(JSR, subroutine);
            push(variables[0]);
            consume();
        }
        code.visitJumpInsn(GOTO, after);
        code.visitLabel(subroutine);
        code.visitVarInsn(ASTORE, local(VARIABLES));
        code.visitInsn(ICONST_3);
        call("mix", "(I)V");
        code.visitVarInsn(RET, local(VARIABLES));
        code.visitLabel(after);
    }

    void step() {
        int variable = random.nextInt(VARIABLES);

        if (stack.size() > DEEPEST) { consume(); return; }
        switch (stack.isEmpty() ? 0 : random.nextInt(40)) {
            case 0, 1, 2, 3, 4, 5, 6, 7, 8, 9 -> push(anyType());
            case 10, 11, 12, 13, 14 -> store(variable);
            case 15, 16, 17, 18, 19, 20, 21 -> duplicate();
            case 22, 23, 24 -> swap();
            case 25 -> discard();
            case 26, 27, 28 -> compute();
            case 29, 30 -> { if (variables[variable] == Type.INT_TYPE) code.visitIincInsn(local(variable), random.nextInt(400) - 200); }
            case 31 -> callWithMany();
            case 32 -> loop();
            case 33 -> attempt();
            case 34 -> { if (hasSubroutines) callSubroutine(); }
            default -> consume();
        }
    }

    static Method generate(int seed) throws NoSuchMethodException {
        boolean isOld = seed % 4 == 0;
        ClassWriter writer = new ClassWriter(isOld ? ClassWriter.COMPUTE_MAXS : ClassWriter.COMPUTE_FRAMES);
        writer.visit(isOld ? V1_4 : V11, ACC_PUBLIC, "Shuffle", null, "java/lang/Object", null);

        MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "run", "()V", null, null);
        StackShuffles shuffles = new StackShuffles(new Random(seed), code, isOld);
        for (int i = 0; i < STEPS; i++) shuffles.step();
        while (!shuffles.stack.isEmpty()) shuffles.consume();
        code.visitInsn(RETURN);
        code.visitMaxs(0, 0);

        byte[] bytes = writer.toByteArray();
        return new ClassLoader() {
            final Class<?> defined = defineClass(null, bytes, 0, bytes.length);
        }.defined.getMethod("run");
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        for (int seed = 0; seed < Integer.parseInt(args[0]); seed++) {
            Method method = generate(seed);
            checksum = seed;
            for (int i = 0; i < CALLS; i++) method.invoke(null);
            System.out.println("seed " + seed + ": " + checksum);
        }
    }
}
