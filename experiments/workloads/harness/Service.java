package harness;

import java.util.Arrays;

/**
 * A server that answers requests on one thread, over a large live heap.
 *
 * <p>An iteration answers the requests as fast as it can. With {@code -Dpaced=true} they are
 * answered once more after the last one, arriving at a fixed rate, which {@code -Drate} changes.
 * A request's latency runs from when it was due, so
 * every request that queues behind a pause or a stalled allocation counts.
 *
 * <p>An answer must not depend on earlier requests, although they may replace what it reads.
 */
public abstract class Service extends Workload {
    /** Nanoseconds. In these an int holds a latency of minutes, and takes little of the heap. */
    private static final long UNIT = 100;

    private static final int SHRINK = Integer.getInteger("shrink", 1);
    private static final int SLICES = 1_000;
    private static final String[] LEVELS = {"p50", "p90", "p99", "p999", "p9999", "max"};
    private static final long[] SHARES = {5_000, 9_000, 9_900, 9_990, 9_999, 10_000};

    private long checksum;

    /** How many requests an iteration has. */
    protected abstract int requests();

    /** Requests a second when paced: about a third of what HotSpot can answer. */
    protected abstract int rate();

    protected abstract long answer(Dice dice) throws Exception;

    /** A number of requests or of records. {@code -Dshrink=N} divides it, which changes the checksum. */
    protected final int amount(int small, int standard, int large) {
        return bySize(small, standard, large) / SHRINK;
    }

    @Override
    protected final long iterate() throws Exception {
        Dice dice = new Dice(1);
        checksum = 0;
        for (int i = requests(); i > 0; i--) {
            checksum = mix(checksum, answer(dice));
        }
        return checksum;
    }

    @Override
    protected final void tearDown() throws Exception {
        if (!Boolean.getBoolean("paced")) {
            return;
        }
        int[] latencies = new int[requests()];
        Dice dice = new Dice(1);
        long sum = 0;
        long gap = 1_000_000_000L / Integer.getInteger("rate", rate());
        long start = System.nanoTime();
        for (int i = 0; i < latencies.length; i++) {
            long due = start + i * gap;
            while (System.nanoTime() - due < 0) {
                continue; // Sleeping would add the kernel's wake-up time to every request.
            }
            sum = mix(sum, answer(dice));
            latencies[i] = (int) Math.min((System.nanoTime() - due) / UNIT + 1, Integer.MAX_VALUE);
        }
        require(sum == checksum, "the paced answers differ");
        reportTimeLine(latencies, start, gap);
        reportPercentiles(latencies);
    }

    /** Prints the slowest request of each slice of the pass. */
    private static void reportTimeLine(int[] latencies, long start, long gap) {
        StringBuilder lines = new StringBuilder();
        int slice = (latencies.length + SLICES - 1) / SLICES;
        for (int first = 0; first < latencies.length; first += slice) {
            int slowest = first;
            for (int i = first; i < Math.min(first + slice, latencies.length); i++) {
                slowest = latencies[i] > latencies[slowest] ? i : slowest;
            }
            lines.append("request due at ").append(start + slowest * gap);
            lines.append(" ns took ").append(latencies[slowest] * UNIT).append(" ns\n");
        }
        System.err.print(lines);
    }

    /** A percentile is the least latency that so many of the requests kept within. */
    private static void reportPercentiles(int[] latencies) {
        Arrays.sort(latencies);
        for (int i = 0; i < LEVELS.length; i++) {
            int rank = (int) ((latencies.length * SHARES[i] + 9_999) / 10_000);
            System.err.println("latency " + LEVELS[i] + ": " + latencies[rank - 1] * UNIT + " ns");
        }
    }
}
