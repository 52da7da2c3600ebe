// The verifier lets any object pass as an interface, so invokespecial in one checks its receiver.
// jars: asm.jar
import static org.objectweb.asm.Opcodes.*;

import java.lang.reflect.*;
import org.objectweb.asm.*;

public class SpecialReceivers extends ClassLoader {
    public interface Named { default String name() { return "inherited"; } }

    static void addCaller(ClassWriter w, String name, String owner, String target) {
        MethodVisitor m = w.visitMethod(ACC_PUBLIC | ACC_STATIC, name, "(Ljava/lang/Object;)Ljava/lang/String;", null, null);
        m.visitVarInsn(ALOAD, 0);
        m.visitMethodInsn(INVOKESPECIAL, owner, target, "()Ljava/lang/String;", true);
        m.visitInsn(ARETURN);
        m.visitMaxs(1, 1);
    }

    public static void main(String[] args) throws Exception {
        ClassWriter w = new ClassWriter(0);
        w.visit(V1_8, ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT, "I", null, "java/lang/Object",
                new String[] {Named.class.getName()});
        MethodVisitor m = w.visitMethod(ACC_PRIVATE, "secret", "()Ljava/lang/String;", null, null);
        m.visitLdcInsn("private");
        m.visitInsn(ARETURN);
        m.visitMaxs(1, 1);
        addCaller(w, "callPrivate", "I", "secret");
        addCaller(w, "callSuper", Named.class.getName(), "name");
        byte[] bytes = w.toByteArray();
        SpecialReceivers loader = new SpecialReceivers();
        Class<?> type = loader.defineClass("I", bytes, 0, bytes.length);

        Object proper = Proxy.newProxyInstance(loader, new Class<?>[] {type}, (self, method, arguments) -> null);
        for (String caller : new String[] {"callPrivate", "callSuper"}) {
            for (Object receiver : new Object[] {"text", proper, new Named() {}}) {
                try {
                    System.out.println(type.getMethod(caller, Object.class).invoke(null, receiver));
                } catch (InvocationTargetException e) {
                    System.out.println(e.getCause());
                }
            }
        }
    }
}
