import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.Random;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** An agent that keeps retransforming random classes, the JDK's too. It renumbers their constants
 * and moves some methods' instructions, which must make no difference to the program. */
public class Churner implements ClassFileTransformer {
    private final Random random;
    private volatile int count;

    Churner(long seed) { random = new Random(seed); }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> redefined,
                            ProtectionDomain domain, byte[] bytes) {
        if (redefined == null) {
            return null;
        }
        ClassWriter writer = new ClassWriter(0);
        for (int i = random.nextInt(5); i > 0; i--) {
            writer.newConst(random.nextLong());
        }
        new ClassReader(bytes).accept(new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String descriptor,
                                             String signature, String[] exceptions) {
                MethodVisitor next = super.visitMethod(access, name, descriptor, signature,
                                                       exceptions);
                return new MethodVisitor(Opcodes.ASM9, next) {
                    @Override
                    public void visitCode() {
                        super.visitCode();
                        for (int i = random.nextInt(6) - 3; i > 0; i--) {
                            super.visitInsn(Opcodes.NOP);
                        }
                    }
                };
            }
        }, 0);
        count++;
        return writer.toByteArray();
    }

    private void churn(Instrumentation instrumentation) throws Exception {
        instrumentation.retransformClasses(
            Arrays.stream((Class<?>[]) instrumentation.getAllLoadedClasses())
                .filter(each -> instrumentation.isModifiableClass(each) && random.nextInt(10) == 0)
                .toArray(Class<?>[]::new));
    }

    public static void premain(String seed, Instrumentation instrumentation) throws Exception {
        Churner churner = new Churner(Long.parseLong(seed));
        Thread thread = new Thread(() -> {
            try {
                for (;; Thread.sleep(20)) {
                    churner.churn(instrumentation);
                }
            } catch (Throwable e) {
                e.printStackTrace();
            }
        });
        instrumentation.addTransformer(churner, true);
        churner.churn(instrumentation);
        thread.setDaemon(true);
        thread.start();
        Runtime.getRuntime().addShutdownHook(
            new Thread(() -> System.err.println(churner.count + " retransformed")));
    }
}
