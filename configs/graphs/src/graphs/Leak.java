package graphs;

import java.util.ArrayList;
import java.util.List;

/** Serves one session after another, and keeps none of them, or so its author thinks. */
public class Leak {
    static class Settings {
        static final List<Runnable> listeners = new ArrayList<>();
    }

    static class Session {
        final byte[] page = new byte[100_000];

        Session() {
            Settings.listeners.add(this::redraw);
        }

        void redraw() {
            page[0]++;
        }
    }

    public static void main(String[] arguments) {
        while (true) new Session().redraw();
    }
}
