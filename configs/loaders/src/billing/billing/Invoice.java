package billing;

import orders.Order;

public class Invoice {
    public String describe(Order order) {
        return "an invoice from " + Invoice.class.getClassLoader().getName()
                + " for an order from " + Order.class.getClassLoader().getName();
    }
}
