package graphs;

/** One expression, to follow on the operand stack. */
public class Operands {
    static int price(int each, int count) {
        int total = 5 + each * count;
        return total;
    }

    public static void main(String[] arguments) {
        System.out.println(price(3, 4));
    }
}
