// Raising to one half gives exactly the square root, but for the special cases.
public class Roots {
    public static void main(String[] args) {
        java.util.Random random = new java.util.Random(1);
        int differences = 0;
        for (int i = 0; i < 100_000; i++) {
            double x = random.nextDouble();
            differences += Math.pow(x, 0.5) == Math.sqrt(x) ? 0 : 1;
        }
        System.out.println(differences + " " + Math.pow(-0.0, 0.5) + " " + Math.pow(Double.NEGATIVE_INFINITY, 0.5));
    }
}
