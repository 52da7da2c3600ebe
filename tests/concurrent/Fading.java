import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Reads weak references, interned strings and monitors while cycles clear and move them. */
public class Fading {
    static final AtomicInteger finalized = new AtomicInteger();
    static final AtomicInteger damaged = new AtomicInteger();
    static volatile boolean isCollecting;

    static final class Mortal {
        final int[] numbers = {1, 2, 3};
        int visits;

        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            damaged.addAndGet(numbers[2] - 3);
            finalized.incrementAndGet();
        }
    }

    static void require(boolean condition, String fault) {
        if (!condition) {
            System.out.println(fault);
            System.exit(1);
        }
    }

    /** So many holds inflate the monitor. */
    static void visit(Mortal mortal, int holds) {
        synchronized (mortal) {
            if (holds > 0) {
                visit(mortal, holds - 1);
            } else {
                mortal.visits++;
            }
        }
    }

    static void read(List<WeakReference<Mortal>> references, List<Mortal> kept) {
        boolean[] wasNull = new boolean[references.size()];
        for (int i = 0; isCollecting; i = (i + 7) % references.size()) {
            Mortal mortal = references.get(i).get();
            require(mortal == null ? i % 2 == 1 : !wasNull[i] && mortal.numbers[1] == 2, "wrong referent");
            wasNull[i] = mortal == null;
            String text = ("text " + i).intern();
            require(new WeakReference<>(text).get() == ("text " + i).intern(), "two interned strings");
            require(text.length() > 5, "damaged string");
            visit(kept.get(i % 50), 20);
        }
    }

    static void round(int count) throws Exception {
        ReferenceQueue<Mortal> queue = new ReferenceQueue<>();
        List<WeakReference<Mortal>> references = new ArrayList<>();
        List<Reference<Mortal>> phantoms = new ArrayList<>();
        List<Mortal> kept = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Mortal mortal = new Mortal();
            references.add(new WeakReference<>(mortal, queue));
            phantoms.add(new PhantomReference<>(mortal, queue));
            if (i % 2 == 0) {
                kept.add(mortal);
            }
        }

        isCollecting = true;
        List<Thread> readers = List.of(new Thread(() -> read(references, kept)),
                new Thread(() -> read(references, kept)));
        readers.forEach(Thread::start);
        System.gc();
        System.gc();
        isCollecting = false;
        for (Thread reader : readers) {
            reader.join();
        }

        for (int left = count; left > 0;) {
            Reference<?> reference = queue.remove(20);
            if (reference == null) {
                System.gc();
            } else {
                left--;
            }
        }
        for (int i = 0; i < count; i++) {
            require(references.get(i).refersTo(null) == (i % 2 == 1), "wrong weak reference cleared");
            require(phantoms.get(i).refersTo(null) == (i % 2 == 1), "wrong phantom cleared");
        }
        require(queue.poll() == null && kept.size() == count / 2, "enqueued twice");
    }

    public static void main(String[] args) throws Exception {
        int count = Integer.parseInt(args[0]);
        int rounds = Integer.parseInt(args[1]);
        for (int i = 0; i < rounds; i++) {
            round(count);
        }
        require(finalized.get() >= rounds * count / 2 && damaged.get() == 0, "not finalized");
        System.out.println("intact");
    }
}
