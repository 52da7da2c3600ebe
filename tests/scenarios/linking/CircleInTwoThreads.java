// Two threads each load half of a circle of superclasses, holding the lock that the other needs.
// jars: asm.jar
import java.util.concurrent.*;
import org.objectweb.asm.*;

public class CircleInTwoThreads extends ClassLoader {
    static { registerAsParallelCapable(); }

    final CountDownLatch firstIsStuck = new CountDownLatch(1), secondHasLock = new CountDownLatch(1);

    static void await(CountDownLatch latch) {
        try {
            latch.await();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolves) throws ClassNotFoundException {
        if (name.equals("B") && firstIsStuck.getCount() > 0) {
            firstIsStuck.countDown();
            await(secondHasLock);
        }
        return super.loadClass(name, resolves);
    }

    @Override
    protected Class<?> findClass(String name) {
        if (name.equals("B")) {
            secondHasLock.countDown();
        }
        ClassWriter w = new ClassWriter(0);
        w.visit(Opcodes.V17, Opcodes.ACC_PUBLIC, name, null, name.equals("A") ? "B" : "A", null);
        byte[] bytes = w.toByteArray();
        return defineClass(name, bytes, 0, bytes.length);
    }

    String attempt(String name) {
        try {
            return Class.forName(name, false, this).toString();
        } catch (ClassNotFoundException | LinkageError e) {
            return e.getClass().getSimpleName();
        }
    }

    public static void main(String[] args) {
        CircleInTwoThreads loader = new CircleInTwoThreads();
        CompletableFuture<String> first = CompletableFuture.supplyAsync(() -> loader.attempt("A"));
        await(loader.firstIsStuck);
        System.out.println(loader.attempt("B"));
        System.out.println(first.join());
    }
}
