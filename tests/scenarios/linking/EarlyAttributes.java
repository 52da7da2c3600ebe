// An attribute means nothing in a class file from before its time. Sealing stops at a module's edge.
// jars: asm.jar
import static org.objectweb.asm.Opcodes.*;

import java.lang.module.*;
import java.util.*;
import org.objectweb.asm.*;

public class EarlyAttributes extends ClassLoader {
    Class<?> define(ClassWriter w) {
        byte[] bytes = w.toByteArray();
        return defineClass(null, bytes, 0, bytes.length);
    }

    static ClassWriter start(int version, String name, String signature, String parent) {
        ClassWriter w = new ClassWriter(0);
        w.visit(version, ACC_PUBLIC, name, signature, parent, null);
        return w;
    }

    /** A loader that has a named module with the one package "inside". */
    static EarlyAttributes withModule() {
        ModuleReference module = new ModuleReference(ModuleDescriptor.newModule("m").exports("inside").build(), null) {
            public ModuleReader open() { throw new UnsupportedOperationException(); }
        };
        ModuleFinder finder = new ModuleFinder() {
            public Optional<ModuleReference> find(String name) { return Optional.of(module).filter(m -> name.equals("m")); }
            public Set<ModuleReference> findAll() { return Set.of(module); }
        };
        EarlyAttributes loader = new EarlyAttributes();
        ModuleLayer boot = ModuleLayer.boot();
        boot.defineModules(boot.configuration().resolve(finder, ModuleFinder.of(), Set.of("m")), name -> loader);
        return loader;
    }

    public static void main(String[] args) {
        for (int version : new int[] {V1_4, V1_5, V16, V17}) {
            ClassWriter w = start(version, "Base", "<T:Ljava/lang/Object;>Ljava/lang/Object;", "java/lang/Object");
            w.visitOuterClass("EarlyAttributes", null, null);
            w.visitAnnotation("Ljava/lang/Deprecated;", true).visitEnd();
            w.visitPermittedSubclass("Nobody");
            Class<?> type = new EarlyAttributes().define(w);
            System.out.println(version + ": " + type.getTypeParameters().length + " type parameters, " + type.getAnnotations().length
                               + " annotations, local " + type.isLocalClass() + ", sealed " + type.isSealed());
        }

        // Nor do the flags that only members have.
        ClassWriter flagged = new ClassWriter(0);
        flagged.visit(V17, ACC_PRIVATE | ACC_PROTECTED | ACC_STATIC | ACC_NATIVE | ACC_FINAL, "Flagged", null, "java/lang/Object", null);
        System.out.println(java.lang.reflect.Modifier.toString(new EarlyAttributes().define(flagged).getModifiers()));

        // A module's constants in a class are malformed. Only a true descriptor is "not a class".
        for (int access : new int[] {ACC_PUBLIC, ACC_MODULE}) {
            ClassWriter w = new ClassWriter(0);
            w.newModule("m");
            w.newConst(1L);
            w.newPackage("p");
            w.visit(V17, access, "Odd", null, "java/lang/Object", null);
            try {
                new EarlyAttributes().define(w);
            } catch (LinkageError e) {
                System.out.println(e.getClass().getSimpleName());
            }
        }

        EarlyAttributes loader = withModule();
        ClassWriter sealed = start(V17, "inside/Sealed", null, "java/lang/Object");
        sealed.visitPermittedSubclass("inside/Heir");
        sealed.visitPermittedSubclass("outside/Heir");
        loader.define(sealed);
        for (String name : List.of("inside/Heir", "outside/Heir")) {
            try {
                System.out.println(loader.define(start(V17, name, null, "inside/Sealed")));
            } catch (IncompatibleClassChangeError e) {
                System.out.println(e.getMessage());
            }
        }
    }
}
