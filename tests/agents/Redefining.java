import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.function.IntSupplier;

/** Swaps Subject between the classes in two folders, while it is in use in every way. */
public class Redefining {
    static final Runnable NOTHING = () -> {};
    static final MethodHandle CONSTANT = findConstant();
    static String first;
    static String second;

    static MethodHandle findConstant() {
        try {
            return MethodHandles.lookup().findStatic(Subject.class, "constant",
                                                     MethodType.methodType(int.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static void forward() { Agent.redefine(second, Subject.class, Greeter.class); }

    static void back() { Agent.redefine(first, Greeter.class, Subject.class); }

    static Object inInitialiser() {
        forward();
        return "initialised";
    }

    static int call(Subject subject, IntSupplier lambda) throws Throwable {
        subject.empty();
        return Subject.constant() + 10 * subject.getter() + 1000 * lambda.getAsInt()
            + 10_000 * (int) CONSTANT.invokeExact() + 100_000 * subject.greet().length();
    }

    static void callEveryWay(int rounds) throws Throwable {
        Subject subject = new Subject(NOTHING);
        IntSupplier lambda = subject.lambda();
        Method reflected = Subject.class.getDeclaredMethod("constant");
        for (Runnable change : new Runnable[] {Redefining::forward, Redefining::back, NOTHING}) {
            long sum = 0;
            for (int i = 0; i < rounds; i++) {
                sum += call(subject, lambda);
            }
            System.out.println("calls " + sum + " " + subject.count + " " + reflected.invoke(null));
            change.run();
        }
    }

    static void finishOldBodies() throws Exception {
        System.out.println(new Subject(Redefining::forward).running(NOTHING));
        back();
        System.out.println(new Subject(NOTHING).running(Redefining::forward));
        back();
        System.out.println(Subject.resolving());
        System.out.println(Subject.unchanged(Redefining::back));

        Semaphore hot = new Semaphore(0);
        FutureTask<String> spinner = new FutureTask<>(() -> Subject.spin(hot::release));
        new Thread(spinner).start();
        hot.acquire();
        forward();
        Subject.stop = true;
        System.out.println(spinner.get());
        back();
    }

    static void finishParkedBody() throws Exception {
        Semaphore gate = new Semaphore(0);
        Subject subject = new Subject(NOTHING);
        FutureTask<String> task = new FutureTask<>(() -> subject.running(gate::acquireUninterruptibly));
        Parking.start(gate, task);
        forward();
        System.gc();
        gate.release();
        System.out.println("parked " + task.get());
        back();
    }

    static void describe(Method method) {
        System.out.println(method.getAnnotation(Note.class).value() + " "
                           + Arrays.toString(method.getAnnotation(Note.class).numbers()) + " "
                           + ((Note) method.getParameterAnnotations()[0][0]).value());
    }

    static void reflect() throws Exception {
        Method early = Subject.class.getMethod("annotated", int.class);
        forward();
        Method late = Subject.class.getMethod("annotated", int.class);
        System.out.println(Subject.class.getAnnotation(Note.class).value() + ", "
                           + Subject.class.getDeclaredField("count").getAnnotation(Note.class)
                           + ", " + late.getAnnotatedReturnType());
        back();
        describe(early);
        describe(late);
        System.out.println(Subject.class.getAnnotation(Note.class).value());
    }

    static void keepOldLines() {
        Throwable early = Subject.fail();
        forward();
        Throwable late = Subject.fail();
        back();
        System.out.println("lines " + early.getStackTrace()[0].getLineNumber() + " "
                           + late.getStackTrace()[0].getLineNumber());
    }

    static WeakReference<?> redefineUnloadable() throws Exception {
        try (var loader = new URLClassLoader(new URL[] {Path.of(first).toUri().toURL()}, null)) {
            Class<?> other = loader.loadClass("Subject");
            Method constant = other.getDeclaredMethod("constant");
            constant.setAccessible(true);
            constant.invoke(null);
            Agent.redefine(second, other, other);
            System.out.println(constant.invoke(null) + " " + Subject.constant());
            return new WeakReference<>(loader);
        }
    }

    public static void main(String[] arguments) throws Throwable {
        first = arguments[0];
        second = arguments[1];
        keepOldLines();
        reflect();
        callEveryWay(3);
        callEveryWay(30_000);
        finishOldBodies();
        finishParkedBody();
        WeakReference<?> loader = redefineUnloadable();
        for (int i = 0; i < 5 && loader.get() != null; i++) {
            System.gc();
        }
        System.out.println("unloaded " + (loader.get() == null));
    }
}
