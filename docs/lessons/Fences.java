/** Two threads each write one field and then read the other. Can both read the old value? */
public class Fences {
    static final int TRIALS = 200_000;

    int plainX, plainY;
    volatile int x, y;

    int plainLeft()  { plainX = 1; return plainY; }
    int plainRight() { plainY = 1; return plainX; }
    int left()       { x = 1; return y; }
    int right()      { y = 1; return x; }

    static volatile int leftAt, rightAt;

    static int countBothZero(boolean isVolatile) throws InterruptedException {
        Fences[] trials = new Fences[TRIALS];
        int[] seenByLeft = new int[TRIALS];
        int[] seenByRight = new int[TRIALS];
        java.util.Arrays.setAll(trials, i -> new Fences());
        leftAt = rightAt = 0;

        // Each thread waits briefly for the other, so that they reach a trial together.
        Thread other = new Thread(() -> {
            for (int i = 0; i < TRIALS; rightAt = ++i) {
                for (int spin = 0; spin < 300 && leftAt < i; spin++) { }
                seenByRight[i] = isVolatile ? trials[i].right() : trials[i].plainRight();
            }
        });
        other.start();
        for (int i = 0; i < TRIALS; leftAt = ++i) {
            for (int spin = 0; spin < 300 && rightAt < i; spin++) { }
            seenByLeft[i] = isVolatile ? trials[i].left() : trials[i].plainLeft();
        }
        other.join();

        int count = 0;
        for (int i = 0; i < TRIALS; i++) {
            if (seenByLeft[i] == 0 && seenByRight[i] == 0) count++;
        }
        return count;
    }

    public static void main(String[] args) throws InterruptedException {
        System.out.println("plain:    both read zero " + countBothZero(false) + " times");
        int count = countBothZero(true);
        System.out.println("volatile: both read zero " + (count == 0 ? "not once" : count + " times"));
    }
}
