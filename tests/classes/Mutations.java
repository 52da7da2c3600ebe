import java.io.InputStream;
import java.lang.reflect.Method;
import java.util.Random;

/**
 * Damages class files at random, and says how defining and linking each one ends.
 * Arguments: the seed, how many, and "run" to call the methods of those that link.
 */
public class Mutations extends ClassLoader {
    static final String[] SAMPLES = {"Sample", "Sample$Point", "Sample$Shape"};

    static byte[] mutate(byte[] original, Random random) {
        byte[] bytes = original.clone();
        for (int changes = 1 + random.nextInt(2); changes > 0; changes--) {
            // The code is in the second half, and the more interesting.
            int at = random.nextBoolean() ? random.nextInt(bytes.length) : bytes.length - 1 - random.nextInt(bytes.length / 2);
            bytes[at] = (byte) switch (random.nextInt(3)) {
                case 0 -> random.nextInt(256);
                case 1 -> bytes[at] + (random.nextBoolean() ? 1 : -1);
                default -> bytes[at] ^ 1 << random.nextInt(8);
            };
        }
        return bytes;
    }

    /** Damaged code may loop for ever, so it gets a thread that can be left behind. */
    static void run(Class<?> damaged) throws InterruptedException {
        Thread runner = new Thread(() -> {
            try {
                for (Method method : damaged.getDeclaredMethods()) {
                    try {
                        method.setAccessible(true);
                        method.invoke(null, 3);
                    } catch (Throwable expected) {
                        continue;
                    }
                }
            } catch (LinkageError expected) {
                return;
            }
        });
        runner.setDaemon(true);
        runner.start();
        runner.join(2000);
        if (runner.isAlive()) {
            System.exit(0);
        }
    }

    static String load(byte[] bytes, boolean runs) throws InterruptedException {
        try {
            Class<?> damaged = new Mutations().defineClass(null, bytes, 0, bytes.length);
            damaged.getConstructors();
            if (runs) {
                run(damaged);
            }
            return "linked";
        } catch (LinkageError | SecurityException refusal) {
            return "refused " + refusal.toString().lines().findFirst().get().replaceAll("[^ -~]", "?");
        }
    }

    public static void main(String[] arguments) throws Exception {
        Random random = new Random(Long.parseLong(arguments[0]));
        for (int i = 0; i < Integer.parseInt(arguments[1]); i++) {
            try (InputStream file = Mutations.class.getResourceAsStream(SAMPLES[Math.max(0, i % 6 - 3)] + ".class")) {
                System.out.println(i + " " + load(mutate(file.readAllBytes(), random), arguments.length > 2));
            }
        }
    }
}
