/** See meddler.c. */
public class Meddled {
    static class During {}

    static class After {}

    static native int classify(Object object);

    static native void meddle();

    static native void undo();

    public static void main(String[] arguments) {
        int before = classify("abc");
        meddle();
        new During();
        int during = classify("abc");
        undo();
        new After();
        System.gc();
        System.out.println("kinds " + before + " " + during + " " + classify("abc"));
    }
}
