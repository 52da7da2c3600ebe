import java.util.ArrayDeque;
import java.util.Random;

/** Takes random nests of locks on several threads, deeper than a lock stack, while objects move. */
public class Monitors {
    static final class Account {
        long balance;
    }

    static final int THREADS = 4;
    static final int ROUNDS = 2000;
    static final Account[] accounts = new Account[40];
    static final ArrayDeque<Long> totals = new ArrayDeque<>();
    static Object garbage;

    /** Locks are taken in rising order, some of them twice. Returns how many deposits it made. */
    static long deposit(Random random, int index) {
        if (index >= accounts.length) {
            garbage = new byte[4000];
            return 0;
        }
        Account account = accounts[index];
        synchronized (account) {
            long seen = account.balance;
            if (random.nextInt(64) == 0) {
                Thread.yield();
            }
            account.balance = seen + 1;
            long deposits = 1 + deposit(random, index + random.nextInt(4));
            if (!Thread.holdsLock(account)) {
                throw new AssertionError("an inner exit released account " + index);
            }
            return deposits;
        }
    }

    static void work(int seed) {
        Random random = new Random(seed);
        long deposits = 0;
        for (int round = 0; round < ROUNDS; round++) {
            deposits += deposit(random, random.nextInt(accounts.length));
        }
        synchronized (totals) {
            totals.add(deposits);
            totals.notify();
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        for (int i = 0; i < accounts.length; i++) {
            accounts[i] = new Account();
        }
        int hash = accounts[0].hashCode();
        for (int i = 0; i < THREADS; i++) {
            int seed = i;
            new Thread(() -> work(seed)).start();
        }
        long missing = 0;
        synchronized (totals) {
            while (totals.size() < THREADS) {
                totals.wait();
            }
        }
        for (long deposits : totals) {
            missing += deposits;
        }
        for (Account account : accounts) {
            missing -= account.balance;
        }
        System.out.println("missing " + missing + ", same hash " + (hash == accounts[0].hashCode()));
    }
}
