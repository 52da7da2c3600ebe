// Calls that no Java compiler writes, each made often enough to be compiled.
// jars: asm.jar
import static org.objectweb.asm.Opcodes.*;

import java.lang.invoke.*;
import java.util.*;
import java.util.function.*;
import org.objectweb.asm.*;

public class UnusualCalls extends ClassLoader {
    static final String NAME = "()Ljava/lang/String;";
    static final UnusualCalls LOADER = new UnusualCalls();

    public interface Named { String name(); }
    public abstract static class Partial implements Named { }
    public static class Top { public String name() { return "Top"; } }

    static Class<?> define(int access, String name, String parent, Consumer<ClassWriter> members) {
        ClassWriter w = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        w.visit(V11, ACC_PUBLIC | access, name, null, parent, null);
        if (access == 0) {
            method(w, ACC_PUBLIC, "<init>", "()V", m -> {
                m.visitVarInsn(ALOAD, 0);
                m.visitMethodInsn(INVOKESPECIAL, parent, "<init>", "()V", false);
            });
        }
        members.accept(w);
        byte[] bytes = w.toByteArray();
        return LOADER.defineClass(name, bytes, 0, bytes.length);
    }

    static void method(ClassWriter w, int access, String name, String descriptor, Consumer<MethodVisitor> body) {
        MethodVisitor m = w.visitMethod(access, name, descriptor, null, null);
        body.accept(m);
        m.visitInsn(descriptor.endsWith("V") ? RETURN : ARETURN);
        m.visitMaxs(0, 0);
    }

    static Object make(String name, String parent, int access, Consumer<MethodVisitor> body) throws Exception {
        return define(0, name, parent, w -> method(w, access, "name", NAME, body)).getConstructor().newInstance();
    }

    interface Call { Object make(Object receiver) throws Throwable; }

    static void repeat(String title, Call call, Object... receivers) {
        Set<String> outcomes = new LinkedHashSet<>();
        for (int i = 0; i < 60_000; i++) {
            try {
                outcomes.add((String) call.make(receivers[i % receivers.length]));
            } catch (Throwable e) {
                outcomes.add(e.getClass().getSimpleName());
            }
        }
        System.out.println(title + ": " + outcomes);
    }

    static final MethodHandle VIRTUAL;
    static {
        try {
            VIRTUAL = MethodHandles.lookup().findVirtual(Partial.class, "name", MethodType.methodType(String.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) throws Throwable {
        Object[] shy = new Object[3];
        int[] visibilities = {ACC_PUBLIC, ACC_PROTECTED, 0};
        for (int i = 0; i < shy.length; i++) {
            String name = "Shy" + i;
            shy[i] = make(name, "UnusualCalls$Partial", visibilities[i], m -> m.visitLdcInsn(name));
        }
        repeat("invokevirtual", each -> ((Partial) each).name(), shy);
        repeat("its handle", each -> (String) VIRTUAL.invokeExact((Partial) each), shy);
        repeat("invokeinterface", each -> ((Named) each).name(), shy);

        make("Middle", "UnusualCalls$Top", ACC_PUBLIC | ACC_STATIC, m -> m.visitLdcInsn("Middle"));
        repeat("invokespecial past a static method", each -> ((Top) each).name(), make("Bottom", "Middle", ACC_PUBLIC, m -> {
            m.visitVarInsn(ALOAD, 0);
            m.visitMethodInsn(INVOKESPECIAL, "UnusualCalls$Top", "name", NAME, false);
        }));

        Class<?> secretive = define(ACC_INTERFACE | ACC_ABSTRACT, "Secretive", "java/lang/Object", w -> {
            method(w, ACC_PRIVATE, "secret", NAME, m -> m.visitLdcInsn("secret"));
            method(w, ACC_PUBLIC | ACC_STATIC, "call", "(Ljava/lang/Object;)Ljava/lang/String;", m -> {
                m.visitVarInsn(ALOAD, 0);
                m.visitMethodInsn(INVOKESPECIAL, "Secretive", "secret", NAME, true);
            });
        });
        MethodHandle special = MethodHandles.publicLookup().unreflect(secretive.getMethod("call", Object.class));
        repeat("invokespecial on a stranger", each -> (String) special.invokeExact(each), "stranger",
               java.lang.reflect.Proxy.newProxyInstance(LOADER, new Class<?>[] {secretive}, (self, method, all) -> null));

        for (Handle handle : List.of(new Handle(H_INVOKESTATIC, "Middle", "absent", "(LAbsent;)V", false),
                                     new Handle(H_GETSTATIC, "Middle", "absent", "LAbsent;", false))) {
            Object user = make("User" + handle.getTag(), "UnusualCalls$Top", ACC_PUBLIC, m -> {
                m.visitLdcInsn(handle);
                m.visitLdcInsn("loaded");
            });
            try {
                ((Top) user).name();
            } catch (LinkageError e) {
                System.out.println("a handle to nothing, of no type: " + e.getClass().getSimpleName());
            }
        }
    }
}
