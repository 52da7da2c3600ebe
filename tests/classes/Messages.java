import static org.objectweb.asm.Opcodes.*;

import java.lang.reflect.InvocationTargetException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;

/** Prints the errors of linking, for comparison with another VM's. */
public class Messages extends ClassLoader {
    final Map<String, byte[]> files = new HashMap<>();

    Messages() {
        super("test", null);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        if (!files.containsKey(name)) {
            throw new ClassNotFoundException(name);
        }
        return defineClass(name, files.get(name), 0, files.get(name).length);
    }

    void add(int access, String name, String superName, String[] interfaces, Consumer<ClassWriter> members) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V17, access, name, null, superName, interfaces);
        if ((access & ACC_INTERFACE) == 0) {
            method(writer, ACC_PUBLIC, "<init>", code -> {
                code.visitVarInsn(ALOAD, 0);
                code.visitMethodInsn(INVOKESPECIAL, superName, "<init>", "()V", false);
            });
        }
        members.accept(writer);
        files.put(name.replace('/', '.'), writer.toByteArray());
    }

    static void method(ClassWriter writer, int access, String name, Consumer<MethodVisitor> body) {
        MethodVisitor code = writer.visitMethod(access, name, "()V", null, null);
        if (body != null) {
            body.accept(code);
            code.visitInsn(RETURN);
            code.visitMaxs(0, 0);
        }
    }

    void addLibrary() {
        String object = "java/lang/Object";
        int anInterface = ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT;
        Consumer<MethodVisitor> nothing = code -> { };
        add(ACC_PUBLIC, "lib/Box", object, null, box -> {
            box.visitField(ACC_PRIVATE | ACC_STATIC, "secret", "I", null, null);
            box.visitField(ACC_PUBLIC | ACC_STATIC | ACC_FINAL, "fixed", "I", null, null);
            box.visitField(ACC_PUBLIC, "each", "I", null, null);
            method(box, ACC_PROTECTED | ACC_STATIC, "guarded", nothing);
            method(box, ACC_PUBLIC | ACC_STATIC, "shared", nothing);
            method(box, ACC_PUBLIC | ACC_FINAL, "own", nothing);
            method(box, ACC_PUBLIC | ACC_STATIC | ACC_NATIVE, "unbound", null);
        });
        add(0, "lib/Inner", object, null, none -> { });
        add(anInterface, "Task", object, null, task -> method(task, ACC_PUBLIC | ACC_ABSTRACT, "run", null));
        add(ACC_PUBLIC, "Idle", object, new String[] {"Task"}, none -> { });
        add(ACC_PUBLIC, "Shy", object, new String[] {"Task"}, shy -> method(shy, 0, "run", nothing));
        add(ACC_PUBLIC, "Heir", "lib/Inner", null, none -> { });
        add(ACC_PUBLIC, "Usurper", "lib/Box", null, usurper -> method(usurper, ACC_PUBLIC, "own", nothing));
        add(ACC_PUBLIC, "Confused", "Task", null, none -> { });
        add(ACC_PUBLIC, "Ring", "Ring", null, none -> { });
        add(ACC_PUBLIC, "Doomed", object, null, doomed -> method(doomed, ACC_STATIC, "<clinit>", field(GETSTATIC, "absent")));
    }

    static void show(Consumer<MethodVisitor> body) throws ReflectiveOperationException {
        Messages loader = new Messages();
        loader.addLibrary();
        loader.add(ACC_PUBLIC, "User", "java/lang/Object", null, user -> method(user, ACC_PUBLIC | ACC_STATIC, "run", body));
        for (int attempt = 0; attempt < 2; attempt++) {
            try {
                loader.loadClass("User").getMethod("run").invoke(null);
                System.out.println("no error");
            } catch (InvocationTargetException failure) {
                System.out.println(failure.getCause().toString().replaceAll("@(0x)?[0-9a-f]+", "@"));
            }
        }
    }

    static Consumer<MethodVisitor> field(int opcode, String name) {
        return code -> {
            code.visitInsn(ICONST_0);
            code.visitFieldInsn(opcode, "lib/Box", name, "I");
        };
    }

    static Consumer<MethodVisitor> call(int opcode, String owner, String name) {
        return code -> code.visitMethodInsn(opcode, owner, name, "()V", opcode == INVOKEINTERFACE);
    }

    static Consumer<MethodVisitor> make(String name) {
        return code -> {
            code.visitTypeInsn(NEW, name);
            code.visitInsn(DUP);
            call(INVOKESPECIAL, name, "<init>").accept(code);
        };
    }

    public static void main(String[] arguments) throws ReflectiveOperationException {
        for (String name : new String[] {"absent", "secret", "each"}) {
            show(field(GETSTATIC, name));
        }
        show(field(PUTSTATIC, "fixed"));
        for (String name : new String[] {"absent", "guarded", "own", "unbound"}) {
            show(call(INVOKESTATIC, "lib/Box", name));
        }
        show(make("lib/Box").andThen(call(INVOKEVIRTUAL, "lib/Box", "shared")));
        show(make("lib/Box").andThen(call(INVOKEINTERFACE, "lib/Box", "own")));
        show(make("Idle").andThen(call(INVOKEVIRTUAL, "Task", "run")));
        for (String name : new String[] {"Idle", "Shy", "lib/Box"}) {
            show(make(name).andThen(call(INVOKEINTERFACE, "Task", "run")));
        }
        for (String name : new String[] {"Absent", "lib/Inner", "Heir", "Usurper", "Confused", "Ring", "Doomed",
                                         "jdk/internal/misc/VM"}) {
            show(make(name));
        }
    }
}
