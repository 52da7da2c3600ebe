import static java.lang.invoke.MethodType.methodType;

import java.lang.annotation.*;
import java.lang.invoke.*;
import java.lang.reflect.*;
import java.security.*;
import java.util.*;
import java.util.concurrent.Callable;

/** Prints the results of the corner cases of reflection, method handles and stack walking. */
@SuppressWarnings("removal")
public class Corners {
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.TYPE_USE, ElementType.PARAMETER, ElementType.RECORD_COMPONENT, ElementType.METHOD})
    @interface Mark { long number() default 1L << 40; double real() default 0.5; String text() default "é"; }

    interface Greeter { default String greet() { return "hello"; } int count(); }

    abstract static class Partial implements Greeter {}

    static final class Whole extends Partial { public int count() { return 2; } }

    sealed interface Shape permits Square {}

    record Square<T>(@Mark(number = 3) List<@Mark T> sides, int size) implements Shape {}

    protected static class Subject {
        static long total;
        final int fixed = 4;
        Subject next;
        Subject[][] grid;

        @Mark static double widen(@Mark(text = "p") long a, float b, double c, int d) throws java.io.IOException { return a + b + c + d; }

        private void fail() { throw new IllegalStateException("inside"); }
    }

    static void show(Callable<?> work) {
        try {
            System.out.println(Arrays.deepToString(new Object[] {work.call()}));
        } catch (Throwable failure) {
            System.out.println(failure.toString().replaceAll("@\\w+", "") + " / " + failure.getCause());
        }
    }

    interface Throwing { Object call() throws Throwable; }

    static void run(Throwing work) {
        show(() -> {
            try {
                return work.call();
            } catch (Throwable failure) {
                return failure.getClass();
            }
        });
    }

    static void classes() throws Exception {
        class Local {}
        for (Class<?> type : List.of(int.class, void.class, int[][].class, Subject.class, Subject[].class, Local.class,
                                     new Object() {}.getClass(), Shape.class, Square.class, Mark.class))
            show(() -> new Object[] {type, type.getModifiers(), type.getSuperclass(), type.getInterfaces(), type.getSimpleName(),
                type.getDeclaringClass(), type.getEnclosingMethod(), type.getNestHost(), type.getPermittedSubclasses(),
                type.getRecordComponents(), type.getModule().getName(), type.getSigners(), type.getDeclaredConstructors().length});
        RecordComponent sides = Square.class.getRecordComponents()[0];
        show(() -> List.of(sides.getGenericType(), sides.getAccessor(), sides.getAnnotation(Mark.class).number(),
            ((AnnotatedParameterizedType) sides.getAnnotatedType()).getAnnotatedActualTypeArguments()[0].getAnnotations().length));
        show(() -> Corners.class.getNestMembers().length + " " + Corners.class.getDeclaredClasses().length);
        show(() -> Arrays.stream(Class.class.getDeclaredFields()).map(Field::getName).sorted().toList());
        show(() -> (Integer) (Object) new Whole());
        show(() -> (String[]) (Object) new int[0]);
    }

    static void members() throws Exception {
        Method widen = Subject.class.getDeclaredMethod("widen", long.class, float.class, double.class, int.class);
        Method fail = Subject.class.getDeclaredMethod("fail");
        show(() -> new Object[] {widen.toGenericString(), widen.getParameters(), widen.getAnnotation(Mark.class).real(),
            ((Mark) widen.getParameterAnnotations()[0][0]).text()});
        show(() -> widen.invoke(null, 'a', 1L << 33, 0.1f, (byte) -1));
        show(() -> widen.invoke(null, 1, 1.0, 1, 1));
        show(() -> widen.invoke(null, null, 1, 1, 1));
        show(() -> widen.invoke(null, 1));
        show(() -> fail.invoke(new Subject()));
        show(() -> fail.invoke("other"));
        run(() -> fail.invoke(null));
        show(() -> Partial.class.getDeclaredConstructor().newInstance());
        show(() -> Greeter.class.getMethod("count").invoke(new Whole()));
        run(() -> MethodHandle.class.getMethod("invoke", Object[].class).invoke(MethodHandles.zero(int.class), new Object[1]));
        show(() -> Array.getDouble(new char[] {'a'}, 0));
        show(() -> Array.getShort(new char[] {'a'}, 0));
        show(() -> Array.getInt(new Integer[] {1}, 0));
        show(() -> Array.get(new boolean[1], 1));
        show(() -> Array.getLength("text"));
        show(() -> { float[] array = {0}; Array.set(array, 0, 3L); return array; });
        show(() -> { Array.set(new String[1], 0, 3); return null; });
        run(() -> { Array.set(new int[1], 0, null); return null; });
        show(() -> Array.newInstance(int[].class, 2, 1));
        show(() -> Array.newInstance(void.class, 1));
        show(() -> Array.newInstance(void.class, -1));
        show(() -> Array.newInstance(int.class, 1, -2));
        run(() -> Array.newInstance(int[].class, new int[255]));
    }

    static void handles() {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        run(() -> lookup.findVirtual(Partial.class, "greet", methodType(String.class)).invoke(new Whole()));
        run(() -> lookup.findVirtual(Partial.class, "count", methodType(int.class)).invoke(new Whole()));
        run(() -> lookup.findVirtual(Whole.class, "greet", methodType(String.class)).invoke(new Whole()));
        run(() -> lookup.findVirtual(Greeter.class, "equals", methodType(boolean.class, Object.class)).invoke(new Whole(), 1));
        run(() -> lookup.findVirtual(Greeter.class, "getClass", methodType(Class.class)).invoke(new Whole()));
        run(() -> MethodHandles.publicLookup().findVirtual(int[].class, "clone", methodType(Object.class)).invoke(new int[] {7}));
        run(() -> lookup.unreflect(Greeter.class.getMethod("greet")).invoke(new Whole()));
        run(() -> lookup.findStatic(Whole.class, "count", methodType(int.class)));
        run(() -> lookup.findVirtual(Whole.class, "absent", methodType(int.class)));
        run(() -> lookup.findVirtual(ArrayList.class, "grow", methodType(Object[].class)));
        run(() -> lookup.findConstructor(Partial.class, methodType(void.class)).invoke());
        run(() -> lookup.findConstructor(Greeter.class, methodType(void.class)));
        run(() -> lookup.findGetter(Subject.class, "total", long.class));
        run(() -> lookup.findSetter(Subject.class, "fixed", int.class));
        run(() -> lookup.findGetter(Subject.class, "absent", int.class));
        run(() -> lookup.findStaticVarHandle(Subject.class, "total", long.class).getAndAdd(5L));
        run(() -> lookup.revealDirect(lookup.findVirtual(Whole.class, "greet", methodType(String.class))));
        run(() -> lookup.findStatic(MethodHandles.class, "lookup", methodType(MethodHandles.Lookup.class)).invoke().toString().split("/")[0]);
        run(() -> lookup.findVirtual(MethodHandle.class, "invoke", methodType(Object.class)).invoke(MethodHandles.constant(int.class, 3)));
        run(() -> {
            MutableCallSite site = new MutableCallSite(MethodHandles.constant(int.class, 1));
            site.setTarget(MethodHandles.constant(int.class, 2));
            return site.dynamicInvoker().invoke();
        });
    }

    static int nulls(int which, long wide, Subject given, Object[] more) {
        Subject local = new Subject();
        local.grid = new Subject[300][2];
        switch (which) {
            case 0: return given.grid.length;
            case 1: given = local.next; return given.grid.length;
            case 2: return local.grid[200][which - 1].grid.length;
            case 3: return (wide > 0 ? given : local.next).grid.length;
            case 4: return ((StringBuilder) more[0]).append(new char[0], 0, 0).length();
            case 5: for (int i = 0; i < 6; i++) { Subject head = new Subject(); head.next = local; local = head; }
                    return local.next.next.next.next.next.next.next.grid.length;
            case 6: ((boolean[]) more[0])[0] |= true;
            case 7: return local.grid[local.grid.length - 1][Math.abs(1)].hashCode();
            case 8: return ((Object) null).hashCode();
            case 9: throw new NullPointerException();
            case 10: System.arraycopy(null, 0, more, 0, 0);
            default: return ((java.util.function.ToIntFunction<String>) String::length).applyAsInt(null);
        }
    }

    public static List<String> walk(int depth, StackWalker.Option option) {
        if (depth > 0) return walk(depth - 1, option);
        return StackWalker.getInstance(option).walk(frames -> frames.skip(100).map(f -> f.getMethodName()).limit(6).toList());
    }

    static void stacks() throws Exception {
        Method walk = Corners.class.getMethod("walk", int.class, StackWalker.Option.class);
        for (StackWalker.Option option : StackWalker.Option.values()) show(() -> walk.invoke(null, 100, option));
        show(() -> StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
            .walk(frames -> frames.map(f -> f + " " + f.getMethodType() + " " + f.getByteCodeIndex()).toList()));
        show(() -> new SecurityManager() { Object[] context() { return getClassContext(); } }.context().length);

        AccessControlContext nothing = new AccessControlContext(new ProtectionDomain[] {new ProtectionDomain(null, new Permissions())});
        PrivilegedAction<String> read = () -> System.getProperty("java.specification.version");
        System.setSecurityManager(new SecurityManager());
        show(() -> AccessController.doPrivileged(read));
        show(() -> AccessController.doPrivileged(read, nothing));
        show(() -> System.getProperty("user.home"));
    }

    public static void main(String[] arguments) throws Exception {
        classes();
        members();
        handles();
        for (int i = 0; i < 12; i++) {
            int which = i;
            show(() -> nulls(which, 1, null, new Object[1]));
        }
        stacks();
    }
}
