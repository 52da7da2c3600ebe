/** Prints what five failing checks throw, the first time and after many times. */
public class HotThrows {
    static int[] numbers = new int[1];
    static int[] none;
    static Object[] strings = new String[1];
    static Object text = "text";

    static RuntimeException fail(int kind) {
        try {
            switch (kind) {
                case 0: numbers[0] = none.length; break;
                case 1: numbers[kind] = 0; break;
                case 2: numbers[0] = kind / numbers[0]; break;
                case 3: numbers[0] = (Integer) text; break;
                default: strings[0] = numbers;
            }
        } catch (RuntimeException e) {
            return e;
        }
        throw new AssertionError();
    }

    public static void main(String[] args) {
        for (int kind = 0; kind < 5; kind++) {
            for (int i = 0; i <= 40_000; i++) {
                RuntimeException e = fail(kind);
                if (i % 40_000 == 0) {
                    System.out.println(e.getClass().getSimpleName() + " " + (e.getMessage() != null)
                        + " " + e.getStackTrace().length);
                }
            }
        }
    }
}
