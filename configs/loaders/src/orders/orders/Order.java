package orders;

import billing.Invoice;

/** Uses billing, which uses it in turn. */
public class Order {
    public static void main(String[] arguments) {
        System.out.println(new Invoice().describe(new Order()));
    }
}
