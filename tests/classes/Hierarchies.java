import static org.objectweb.asm.Opcodes.*;

import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;

/**
 * Makes random hierarchies in which a method is declared here and there, with any visibility, and
 * prints each call or subtype test that departs from the JVM specification.
 * Arguments: the seed, and how many.
 */
public class Hierarchies extends ClassLoader {
    static final int[] VISIBILITIES = {ACC_PUBLIC, ACC_PUBLIC, ACC_PROTECTED, 0, 0, ACC_PRIVATE};
    static final String RESULT = "()Ljava/lang/String;";

    final Random random;
    final List<Class<?>> types = new ArrayList<>();
    final Map<Class<?>, Integer> declared = new HashMap<>();
    static int checks;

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

    /** Returns its access flags. */
    int declareMethod(ClassWriter writer, String name, boolean isInterface) {
        int access = isInterface ? ACC_PUBLIC : VISIBILITIES[random.nextInt(VISIBILITIES.length)];
        if (isInterface && random.nextBoolean()) {
            writer.visitMethod(access | ACC_ABSTRACT, "m", RESULT, null, null);
            return access | ACC_ABSTRACT;
        }
        MethodVisitor code = writer.visitMethod(access, "m", RESULT, null, null);
        code.visitLdcInsn(name);
        finish(code, ARETURN);
        return access;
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
        Integer access = random.nextBoolean() ? declareMethod(writer, name, isInterface) : null;

        MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "call", "(L" + name + ";)Ljava/lang/String;", null, null);
        code.visitVarInsn(ALOAD, 0);
        code.visitMethodInsn(isInterface ? INVOKEINTERFACE : INVOKEVIRTUAL, name, "m", RESULT, isInterface);
        finish(code, ARETURN);

        byte[] bytes = writer.toByteArray();
        Class<?> type = defineClass(null, bytes, 0, bytes.length);
        types.add(type);
        if (access != null) {
            declared.put(type, access);
        }
        return type;
    }

    static Object call(Class<?> type, Object receiver) throws ReflectiveOperationException {
        try {
            return type.getDeclaredMethod("call", type).invoke(null, receiver);
        } catch (InvocationTargetException failure) {
            return failure.getCause().getClass().getSimpleName();
        }
    }

    // The model. A method is known by the type that declares it.

    boolean has(Class<?> owner, int flags) {
        return (declared.get(owner) & flags) != 0;
    }

    boolean isVisible(Class<?> owner, Class<?> user) {
        return has(owner, ACC_PUBLIC | ACC_PROTECTED)
                || (has(owner, ACC_PRIVATE) ? owner == user : owner.getPackage() == user.getPackage());
    }

    /** JVMS 5.4.5. */
    boolean canOverride(Class<?> lower, Class<?> upper) {
        if (!declared.containsKey(lower) || has(lower, ACC_PRIVATE)) {
            return false;
        }
        for (Class<?> between = lower.getSuperclass(); isSubtype(between, upper) && between != upper; between = between.getSuperclass()) {
            if (canOverride(between, upper) && canOverride(lower, between)) {
                return true;
            }
        }
        return isVisible(upper, lower);
    }

    static boolean isSubtype(Class<?> type, Class<?> other) {
        return type != null && (type == other || isSubtype(type.getSuperclass(), other)
                || Stream.of(type.getInterfaces()).anyMatch(direct -> isSubtype(direct, other)));
    }

    /** JVMS 5.4.3.3. */
    List<Class<?>> findMaximallySpecific(Class<?> type) {
        List<Class<?>> all = types.stream().filter(each -> each.isInterface() && declared.containsKey(each) && isSubtype(type, each)).toList();
        return all.stream().filter(each -> all.stream().noneMatch(other -> other != each && isSubtype(other, each))).toList();
    }

    Class<?> resolve(Class<?> type) {
        for (Class<?> each = type; each != null; each = each.getSuperclass()) {
            if (declared.containsKey(each)) {
                return each;
            }
        }
        return findMaximallySpecific(type).stream().findAny().orElse(null);
    }

    /** JVMS 5.4.6, and the errors of the two instructions. */
    String predict(Class<?> type, Class<?> actual) {
        Class<?> resolved = resolve(type);
        if (resolved == null || !isVisible(resolved, type)) {
            return resolved == null ? "NoSuchMethodError" : "IllegalAccessError";
        }
        if (has(resolved, ACC_PRIVATE)) {
            return nameOf(resolved);
        }
        for (Class<?> each = actual; each != null; each = each.getSuperclass()) {
            if (canOverride(each, resolved)) {
                return type.isInterface() && !has(each, ACC_PUBLIC) ? "IllegalAccessError" : nameOf(each);
            }
        }
        List<Class<?>> bodies = findMaximallySpecific(actual).stream().filter(each -> !has(each, ACC_ABSTRACT)).toList();
        return bodies.isEmpty() ? "AbstractMethodError" : bodies.size() > 1 ? "IncompatibleClassChangeError" : nameOf(bodies.get(0));
    }

    static void expect(Object actual, Object predicted, String what) {
        checks++;
        if (!actual.equals(predicted)) {
            System.out.println(what + " gave " + actual + ", not " + predicted);
        }
    }

    void check(int round) throws ReflectiveOperationException {
        for (Class<?> actual : types) {
            for (Class<?> type : types) {
                String what = "round " + round + ": " + type.getName() + " on " + actual.getName();
                expect(type.isAssignableFrom(actual), isSubtype(actual, type), what);
                expect(type.arrayType().arrayType().isAssignableFrom(actual.arrayType().arrayType()), isSubtype(actual, type), what);
                if (!actual.isInterface() && isSubtype(actual, type)) {
                    expect(call(type, actual.getConstructor().newInstance()), predict(type, actual), what);
                }
            }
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
            hierarchy.check(round);
        }
        System.out.println(checks + " checks");
    }
}
