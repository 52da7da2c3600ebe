import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.TreeMap;
import java.util.Vector;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Times small programs whose speed is all the optimiser's and the back end's. */
public class Compiled extends Operations {
    static final int SIZE = 1024;
    static final int[] INTS = new Random(1).ints(SIZE, 0, 1000).toArray();
    static final double[] DOUBLES = new Random(2).doubles(SIZE).toArray();
    static final List<Integer> LIST = Arrays.stream(INTS).boxed().collect(Collectors.toList());

    interface Work {
        long run(int seed);
    }

    interface Term { int value(int x); }
    record Constant(int number) implements Term { public int value(int x) { return number; } }
    record Variable() implements Term { public int value(int x) { return x; } }
    record Sum(Term a, Term b) implements Term { public int value(int x) { return a.value(x) + b.value(x); } }
    record Product(Term a, Term b) implements Term { public int value(int x) { return a.value(x) * b.value(x); } }
    record Negation(Term a) implements Term { public int value(int x) { return -a.value(x); } }

    record Complex(double re, double im) {
        Complex squarePlus(Complex c) { return new Complex(re * re - im * im + c.re, 2 * re * im + c.im); }
    }

    static void work(String name, Work work) {
        add(name, count -> {
            long sum = 0;
            while (count-- > 0) sum += work.run(count);
            return sum;
        });
    }

    static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

    static int ackermann(int m, int n) {
        return m == 0 ? n + 1 : n == 0 ? ackermann(m - 1, 1) : ackermann(m - 1, ackermann(m, n - 1));
    }

    static long sumDown(int n) { return n == 0 ? 0 : sumDown(n - 1) + n; }

    static int queens(int all, int columns, int left, int right) {
        int count = columns == all ? 1 : 0;
        for (int free = all & ~(columns | left | right); free != 0; free &= free - 1) {
            int bit = free & -free;
            count += queens(all, columns | bit, (left | bit) << 1, (right | bit) >> 1);
        }
        return count;
    }

    static Term grow(Random random, int depth) {
        if (depth == 0) return random.nextBoolean() ? new Constant(random.nextInt(9)) : new Variable();
        return switch (random.nextInt(5)) {
            case 0 -> new Negation(grow(random, depth - 1));
            case 1, 2 -> new Sum(grow(random, depth - 1), grow(random, depth - 1));
            default -> new Product(grow(random, depth - 1), grow(random, depth - 1));
        };
    }

    static int depthOf(Term term) {
        if (term instanceof Sum sum) return 1 + Math.max(depthOf(sum.a), depthOf(sum.b));
        if (term instanceof Product product) return 1 + Math.max(depthOf(product.a), depthOf(product.b));
        return term instanceof Negation negation ? 1 + depthOf(negation.a) : 0;
    }

    static void addCalls() {
        Term term = grow(new Random(3), 8);
        work("fibonacci", seed -> fibonacci(18 + (seed & 1)));
        work("ackermann", seed -> ackermann(2, 40 + (seed & 1)));
        work("deep-recursion", seed -> sumDown(2000 + (seed & 1)));
        work("queens", seed -> queens(127, 0, 0, 0));
        work("interface-calls", term::value);
        work("type-tests", seed -> depthOf(term));
        work("switch-dispatch", seed -> {
            long a = seed, b = 1;
            for (int code : INTS) {
                switch (code & 7) {
                    case 0 -> a += b;
                    case 1 -> b ^= a >> 3;
                    case 2 -> a *= 3;
                    case 3 -> b += code;
                    case 4 -> a -= code;
                    case 5 -> b <<= 1;
                    default -> a ^= b;
                }
            }
            return a + b;
        });
    }

    static Optional<Integer> half(int number) { return number % 2 == 0 ? Optional.of(number / 2) : Optional.empty(); }

    static void addObjects() {
        StringBuffer buffer = new StringBuffer();
        Vector<Integer> vector = new Vector<>(LIST);
        work("boxed-sum", seed -> {
            Double sum = 0.0;
            for (double number : DOUBLES) sum += number;
            return sum.longValue();
        });
        work("rare-escape", seed -> {
            long sum = 0;
            for (int number : INTS) {
                int[] pair = {number, seed};
                if (number < 20) escaped = pair;
                else sum += pair[0] ^ pair[1];
            }
            return sum;
        });
        work("small-objects", seed -> {
            for (int number : INTS) escaped = new Sum(new Constant(number), new Constant(seed));
            return 0;
        });
        work("optional", seed -> {
            long sum = 0;
            for (int number : INTS) sum += half(number).map(each -> each + seed).orElse(1);
            return sum;
        });
        work("mandelbrot", seed -> {
            Complex c = new Complex(-0.1, 0.01 * (seed & 7)), z = c;
            int steps = 0;
            for (; steps < 500 && z.re * z.re + z.im * z.im < 4; steps++) z = z.squarePlus(c);
            return steps;
        });
        work("neighbouring-locks", seed -> {
            buffer.setLength(0);
            for (int number : INTS) buffer.append('a').append((char) (number & 127)).append('z');
            return buffer.length();
        });
        work("locks-in-a-loop", seed -> {
            long sum = 0;
            for (int i = 0; i < vector.size(); i++) sum += vector.get(i);
            return sum;
        });
    }

    static void addCollections() {
        work("int-stream", seed -> IntStream.range(0, SIZE).filter(i -> i % 3 != 0).map(i -> i * seed).sum());
        work("array-stream", seed -> Arrays.stream(INTS).mapToLong(i -> (long) i * i).sum());
        work("list-stream", seed -> LIST.stream().filter(i -> i > 300).map(i -> i + 1).toList().size());
        work("list-loop", seed -> {
            List<Integer> copy = new ArrayList<>();
            for (Integer number : LIST) if (number > 100) copy.add(number);
            return copy.size();
        });
        work("hash-map", seed -> {
            Map<Integer, Integer> counts = new HashMap<>();
            for (int number : INTS) counts.merge(number >> 2, 1, Integer::sum);
            return counts.size();
        });
        work("tree-map", seed -> {
            Map<Integer, Integer> map = new TreeMap<>();
            for (Integer number : LIST) map.put(number, number);
            return map.size();
        });
        work("queues", seed -> {
            PriorityQueue<Integer> heap = new PriorityQueue<>();
            ArrayDeque<Integer> sorted = new ArrayDeque<>();
            for (Integer number : LIST) heap.add(number);
            while (!heap.isEmpty()) sorted.add(heap.poll());
            return sorted.size();
        });
        work("building-text", seed -> {
            StringBuilder text = new StringBuilder();
            for (int number : INTS) text.append((char) ('a' + number % 26));
            int vowels = 0;
            for (int i = 0; i < text.length(); i++) vowels += text.charAt(i) == 'e' ? 1 : 0;
            return vowels;
        });
    }

    static void addLoops() {
        int[] out = new int[SIZE];
        int[][] table = new int[65][65];
        double[][] grid = new double[34][34];
        work("polynomial-hash", seed -> {
            int hash = seed;
            for (int number : INTS) hash = 31 * hash + number;
            return hash;
        });
        work("squares", seed -> {
            double sum = 0;
            for (double number : DOUBLES) sum += Math.pow(number, 2);
            return (long) sum;
        });
        work("histogram", seed -> {
            for (int number : INTS) out[number]++;
            return out[7];
        });
        work("long-counter", seed -> {
            long sum = 0;
            for (long i = 0; i < SIZE + (seed & 1); i++) sum += i * i ^ i >> 3;
            return sum;
        });
        work("counting-down", seed -> {
            for (int i = SIZE - 1; i >= 0; i--) out[i] = INTS[i] + seed;
            return out[7];
        });
        work("invariant-test", seed -> {
            boolean adds = (seed & 1) == 0;
            for (int i = 0; i < SIZE; i++) if (adds) out[i] += INTS[i]; else out[i] = INTS[i] >> 1;
            return out[7];
        });
        work("sieve", seed -> {
            boolean[] crossed = new boolean[4000];
            int primes = 0;
            for (int i = 2; i < crossed.length; i++) {
                if (crossed[i]) continue;
                primes++;
                for (int j = 2 * i; j < crossed.length; j += i) crossed[j] = true;
            }
            return primes;
        });
        work("edit-distance", seed -> {
            for (int i = 1; i <= 64; i++)
                for (int j = 1; j <= 64; j++)
                    table[i][j] = Math.min(table[i - 1][j - 1] + (INTS[i] >> 8 == INTS[j] >> 8 ? 0 : 1),
                        Math.min(table[i - 1][j], table[i][j - 1]) + 1);
            return table[64][64];
        });
        work("stencil", seed -> {
            for (int i = 1; i <= 32; i++)
                for (int j = 1; j <= 32; j++)
                    grid[i][j] = 1 + 0.2 * (grid[i - 1][j] + grid[i + 1][j] + grid[i][j + 1]);
            return (long) grid[9][9];
        });
        work("insertion-sort", seed -> {
            int[] sorted = Arrays.copyOf(INTS, 200);
            for (int i = 1; i < sorted.length; i++) {
                int moved = sorted[i], j = i;
                for (; j > 0 && sorted[j - 1] > moved; j--) sorted[j] = sorted[j - 1];
                sorted[j] = moved;
            }
            return sorted[7];
        });
        work("remainders", seed -> {
            long power = 1;
            for (int number : INTS) power = (power * (number + 2) + number % 7) % 1_000_000_007;
            return power;
        });
    }

    public static void main(String[] patterns) throws Throwable {
        addCalls();
        addObjects();
        addCollections();
        addLoops();
        run(patterns);
    }
}
