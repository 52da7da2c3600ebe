// An array of a class deep in a hierarchy is an array of each class above it.
// jars: asm.jar
import static org.objectweb.asm.Opcodes.*;

import org.objectweb.asm.ClassWriter;

public class DeepArrays extends ClassLoader {
    public static void main(String[] args) {
        DeepArrays loader = new DeepArrays();
        Class<?>[] classes = new Class<?>[200];
        for (int i = 0; i < classes.length; i++) {
            ClassWriter w = new ClassWriter(0);
            w.visit(V17, ACC_PUBLIC, "C" + i, null, i == 0 ? "java/lang/Object" : "C" + (i - 1),
                    i == classes.length / 2 ? new String[] {"java/util/RandomAccess"} : null);
            byte[] bytes = w.toByteArray();
            classes[i] = loader.defineClass(null, bytes, 0, bytes.length);
        }

        int wrong = 0;
        for (int i = classes.length - 1; i >= 0; i--) {
            Class<?> array = classes[i].arrayType();
            for (int j = 0; j < classes.length; j++) {
                wrong += classes[j].arrayType().isAssignableFrom(array) == j <= i ? 0 : 1;
            }
            wrong += java.util.RandomAccess[].class.isAssignableFrom(array) == i >= classes.length / 2 ? 0 : 1;
        }
        System.out.println("wrong answers: " + wrong);
    }
}
