/** The program that test_jdb.py debugs. The test finds its lines by their comments. */
public class Ledger {
    static final int ROUNDS = 30_000;

    static volatile long ticks;
    static volatile Object litter;

    static final class Account {
        String owner = "Ada";
        long balance;
    }

    static int fee(int amount) {
        return amount / 10; // fee
    }

    static void post(Account account, int amount) {
        int charged = fee(amount); // post
        account.balance += amount - charged; // credit
    }

    static void audit(int round) {
        if (round == ROUNDS - 2) {
            litter = null; // audit
        }
    }

    static String postAll(Account account) {
        String note = new String("plain");
        int amount = 100;
        double unused = 2.5;
        for (int round = 0; round < ROUNDS; round++) {
            post(account, amount); // postAll
            audit(round);
        }
        return note;
    }

    static int share(int amount, int people) {
        return amount / people; // share
    }

    static long shareAll(int rounds) {
        long sum = 0;
        try {
            for (int people = rounds; ; people--) {
                sum += share(rounds, people);
            }
        } catch (ArithmeticException nobody) { // catch
            return sum;
        }
    }

    static void tick() {
        try {
            for (;; ticks++) {
                litter = new byte[1 << 16];
                Thread.sleep(1);
            }
        } catch (InterruptedException stopped) {
            System.out.println("the ticker was interrupted");
        }
    }

    static void work() {
        Account account = new Account();
        String note = postAll(account);
        System.out.println(note + " " + account.balance); // report
        System.out.println(shareAll(ROUNDS));
        account.balance = 0; // reset
        postAll(account);
        System.out.println(account.balance); // end
    }

    /** Given an argument, it works on a virtual thread. */
    public static void main(String[] arguments) throws Exception {
        Thread ticker = new Thread(Ledger::tick, "ticker");
        Runnable work = Ledger::work;
        ticker.start();
        if (arguments.length > 0) {
            var start = Thread.class.getMethod("startVirtualThread", Runnable.class);
            ((Thread) start.invoke(null, work)).join();
        } else {
            work.run();
        }
        ticker.join();
    }
}
