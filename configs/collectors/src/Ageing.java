/**
 * Keeps one array of as many megabytes as the first argument says, and then allocates garbage: as
 * many megabytes as the second.
 */
public final class Ageing {
    private static byte[] kept;
    private static volatile Object passing;

    public static void main(String[] args) {
        System.gc(); // Moves what start-up made out of the young generation.
        kept = new byte[Integer.parseInt(args[0]) << 20];
        for (int kilobytes = Integer.parseInt(args[1]) << 10; kilobytes > 0; kilobytes--) {
            passing = new byte[1024 - 16];
        }
        System.out.println("kept " + (kept.length >> 20) + " MB");
    }
}
