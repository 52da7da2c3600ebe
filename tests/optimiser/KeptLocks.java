import java.lang.reflect.Array;

/** Locks that compiled code has kept still exclude other threads, and still reach them. */
public class KeptLocks {
    static final int OBJECTS = 40; // more than are kept at once
    static final int[] counts = new int[OBJECTS];
    static volatile int finishedRounds;

    static void count(Object[] locks, int times) {
        for (int i = 0; i < times; i++) {
            int first = i * 7 % OBJECTS / (1 + i / 300 % 8);
            synchronized (locks[first]) {
                counts[first]++;
                synchronized (locks[i % 3 == 0 ? first : OBJECTS - 1]) {
                    counts[i % 3 == 0 ? first : OBJECTS - 1]++;
                }
            }
        }
    }

    /** It never leaves compiled code by itself while the other thread needs its locks. */
    static void countAndSpin(Object[] locks, int times, int round) {
        count(locks, times);
        while (finishedRounds < round) {
            Thread.onSpinWait();
        }
    }

    /** Each round has a new class, since a class whose locks were wanted is not kept again. */
    public static void main(String[] args) throws InterruptedException {
        Class<?> element = int.class;
        for (int round = 1; round <= 40; round++, element = element.arrayType()) {
            Object[] locks = new Object[OBJECTS];
            for (int i = 0; i < OBJECTS; i++) {
                locks[i] = Array.newInstance(element, 1);
            }
            int number = round;
            Thread other = new Thread(() -> {
                count(locks, 10_000);
                if (number % 8 == 0) {
                    System.gc();
                }
                count(locks, 10_000);
                finishedRounds = number;
            });
            other.start();
            countAndSpin(locks, round % 2 == 0 ? 30 : 39_970, round);
            other.join();
            for (Object lock : locks) {
                if (Thread.holdsLock(lock)) {
                    throw new AssertionError("still held");
                }
            }
        }
        System.out.println(java.util.Arrays.stream(counts).sum());
    }
}
