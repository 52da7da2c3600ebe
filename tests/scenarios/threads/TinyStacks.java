// A thread that asks for a tiny stack gets the smallest one that the VM has.
public class TinyStacks {
    static int depth(int rest) {
        return rest == 0 ? 0 : 1 + depth(rest - 1);
    }

    public static void main(String[] args) throws Exception {
        for (long size : new long[] { 1, 4096 }) {
            Thread thread = new Thread(null, () -> System.out.println(depth(200)), "tiny", size);
            thread.start();
            thread.join();
        }
    }
}
