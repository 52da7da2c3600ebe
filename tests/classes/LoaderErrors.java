import static org.objectweb.asm.Opcodes.*;

import java.util.function.Consumer;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;

/** Prints each error of loader constraints and duplicate definitions, for comparison with another VM's. */
public class LoaderErrors extends ClassLoader {
    static final String OBJECT = "java/lang/Object";
    static final int INTERFACE = ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT;
    static final String TAKES_TOKEN = "(ILp/Token;)V";
    static final String TAKES_TOKENS = "([[Lp/Token;)V";

    LoaderErrors(String name, ClassLoader parent) {
        super(name, parent);
    }

    Class<?> define(int access, String name, String superName, String anInterface, Consumer<ClassWriter> members) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V17, access, name, null, superName, anInterface == null ? null : new String[] {anInterface});
        members.accept(writer);
        byte[] bytes = writer.toByteArray();
        return defineClass(null, bytes, 0, bytes.length);
    }

    void defineToken(int access) {
        define(access, "p/Token", OBJECT, null, none -> { });
    }

    static Consumer<ClassWriter> method(int access, String name, String descriptor, Consumer<MethodVisitor> body) {
        return writer -> {
            MethodVisitor code = writer.visitMethod(access, name, descriptor, null, null);
            if ((access & ACC_ABSTRACT) == 0) {
                body.accept(code);
                code.visitInsn(RETURN);
                code.visitMaxs(0, 0);
            }
        };
    }

    static Consumer<ClassWriter> take(int access) {
        return method(ACC_PUBLIC | access, "take", TAKES_TOKEN, code -> { });
    }

    void link(int access, String superName, String anInterface, Consumer<ClassWriter> members) {
        define(ACC_PUBLIC | access, "q/User", superName, anInterface, members);
        try {
            Class.forName("q.User", true, this);
        } catch (ClassNotFoundException e) {
            throw new AssertionError(e);
        }
    }

    void run(Consumer<MethodVisitor> body) {
        link(0, OBJECT, null, method(ACC_STATIC, "<clinit>", "()V", body));
    }

    static Consumer<MethodVisitor> call(int opcode, String owner, String name, String descriptor) {
        return code -> {
            code.visitInsn(ACONST_NULL);
            code.visitInsn(descriptor == TAKES_TOKEN ? ICONST_0 : ACONST_NULL);
            code.visitInsn(ACONST_NULL);
            code.visitMethodInsn(opcode, owner, name, descriptor, opcode == INVOKEINTERFACE);
        };
    }

    /** The parent has a library and a Token. The child has a Token of its own first, if it is to disagree. */
    static void show(boolean disagrees, Consumer<LoaderErrors> action) {
        LoaderErrors parent = new LoaderErrors("parent", null);
        parent.defineToken(ACC_PUBLIC);
        parent.define(INTERFACE, "p/Taker", OBJECT, null, take(ACC_ABSTRACT));
        parent.define(INTERFACE, "p/Defaulter", OBJECT, null, take(0));
        parent.define(ACC_PUBLIC | ACC_ABSTRACT, "p/Partial", OBJECT, "p/Taker", none -> { });
        parent.define(ACC_PUBLIC, "p/Content", OBJECT, "p/Defaulter", none -> { });
        parent.define(ACC_PUBLIC | ACC_ABSTRACT, "p/Base", OBJECT, null, take(0)
                .andThen(method(ACC_PUBLIC | ACC_STATIC, "takeAll", TAKES_TOKENS, code -> { }))
                .andThen(base -> base.visitField(ACC_PUBLIC | ACC_STATIC, "one", "Lp/Token;", null, null))
                .andThen(base -> base.visitField(ACC_PUBLIC | ACC_STATIC, "all", "[Lp/Token;", null, null)));
        parent.define(ACC_PUBLIC, "p/Heir", "p/Base", null, none -> { });

        LoaderErrors child = new LoaderErrors(null, parent);
        try {
            if (disagrees) {
                child.defineToken(ACC_PUBLIC);
            }
            action.accept(child);
            System.out.println("no error");
        } catch (LinkageError error) {
            System.out.println(error.toString().replaceAll("@[0-9a-f]+", "@"));
        }
    }

    public static void main(String[] arguments) {
        Consumer<MethodVisitor> getOne = code -> code.visitFieldInsn(GETSTATIC, "p/Heir", "one", "Lp/Token;");
        show(true, child -> child.run(getOne));
        show(true, child -> child.run(code -> code.visitFieldInsn(GETSTATIC, "p/Base", "all", "[Lp/Token;")));
        show(true, child -> child.run(call(INVOKEVIRTUAL, "p/Heir", "take", TAKES_TOKEN)));
        show(true, child -> child.run(call(INVOKESTATIC, "p/Base", "takeAll", TAKES_TOKENS)));
        show(true, child -> child.run(call(INVOKEINTERFACE, "p/Taker", "take", TAKES_TOKEN)));
        for (int access : new int[] {0, ACC_ABSTRACT}) {
            for (String superName : new String[] {"p/Heir", "p/Partial", "p/Content"}) {
                show(true, child -> child.link(access, superName, null, take(access)));
            }
            show(true, child -> child.link(access, OBJECT, "p/Taker", take(0)));
            show(true, child -> child.link(access, OBJECT, "p/Taker", take(access)));
            show(true, child -> {
                child.define(INTERFACE, "q/Own", OBJECT, null, take(ACC_ABSTRACT));
                child.link(access, "p/Base", "q/Own", none -> { });
            });
        }

        // The constraint comes first, and then the class that breaks it.
        show(false, child -> {
            child.run(getOne);
            child.defineToken(INTERFACE);
        });
        show(true, child -> child.defineToken(INTERFACE));
        show(false, child -> {
            child.run(code -> code.visitLdcInsn(org.objectweb.asm.Type.getObjectType("p/Token")));
            child.defineToken(ACC_PUBLIC | ACC_ABSTRACT);
        });
        show(false, child -> ((LoaderErrors) child.getParent()).defineToken(ACC_PUBLIC));
    }
}
