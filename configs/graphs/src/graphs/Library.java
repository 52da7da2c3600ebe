package graphs;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/** A few objects, some old and some young. */
public class Library {
    record Book(String title, int year) {}

    static class Loan {
        Book book;
        Loan next;

        Loan(Book book, Loan next) {
            this.book = book;
            this.next = next;
        }
    }

    static final List<Book> shelf = new ArrayList<>();
    static Loan loans;
    static WeakReference<Book> lastRead;

    public static void main(String[] arguments) {
        shelf.add(new Book("Emma", 1815));
        shelf.add(new Book("Ulysses", 1922));
        loans = new Loan(shelf.get(0), new Loan(shelf.get(1), null));
        lastRead = new WeakReference<>(shelf.get(0));
        System.gc();

        shelf.add(new Book("Beloved", 1987));
        loans.next = new Loan(shelf.get(2), loans.next);
        System.out.println(shelf.size() + " books");
    }
}
