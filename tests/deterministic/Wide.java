/** All that it keeps hangs from one young array, which a young and a full collection go through. */
public class Wide {
    static volatile Object litter;

    public static void main(String[] args) {
        int[][] leaves = new int[500_001][];
        for (int i = 0; i < leaves.length; i++) {
            leaves[i] = new int[] {i};
        }
        for (int i = 0; i < 20_000; i++) {
            litter = new long[100];
        }
        System.gc();
        for (int i = 0; i < leaves.length; i++) {
            if (leaves[i][0] != i) {
                throw new AssertionError(i);
            }
        }
    }
}
