package graphs;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Phaser;

/** A server with two faults: it keeps every receipt, and two of its tellers get stuck. */
public class Bank {
    static class Account {
        long balance;
    }

    static class Receipt {
        final byte[] text = new byte[1000];
    }

    static final List<Receipt> receipts = new ArrayList<>();
    static byte[] form;

    /** Makes sure that the tellers meet at the worst moment. */
    static final Phaser meeting = new Phaser(3);

    static void transfer(Account from, Account to) {
        synchronized (from) {
            meeting.arriveAndAwaitAdvance();
            synchronized (to) {
                from.balance--;
                to.balance++;
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        for (int customer = 0; customer < 5000; customer++) {
            for (int i = 0; i < 10; i++) form = new byte[1000];
            receipts.add(new Receipt());
        }

        Account alice = new Account(), bob = new Account();
        new Thread(() -> transfer(alice, bob), "teller-1").start();
        new Thread(() -> transfer(bob, alice), "teller-2").start();
        meeting.arriveAndAwaitAdvance();

        Files.writeString(Path.of("bank.pid"), ProcessHandle.current().pid() + "\n");
        System.out.println("The bank is open for ten minutes");
        Thread.sleep(600_000);
        System.exit(0);
    }
}
