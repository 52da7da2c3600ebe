// Reads lines of "function bits bits bits", and prints what Math and StrictMath give for each. The
// last of several rounds counts, so that compiled code has met every kind of input.
import java.nio.file.*;
import java.util.*;

public class Evaluate {
    static long bits(double value) { return Double.doubleToLongBits(value); }

    static long fast(String function, long a, long b, long c) {
        double x = Double.longBitsToDouble(a), y = Double.longBitsToDouble(b);
        double z = Double.longBitsToDouble(c);
        return switch (function) {
            case "sin" -> bits(Math.sin(x));
            case "cos" -> bits(Math.cos(x));
            case "tan" -> bits(Math.tan(x));
            case "asin" -> bits(Math.asin(x));
            case "acos" -> bits(Math.acos(x));
            case "atan" -> bits(Math.atan(x));
            case "atan2" -> bits(Math.atan2(x, y));
            case "sinh" -> bits(Math.sinh(x));
            case "cosh" -> bits(Math.cosh(x));
            case "tanh" -> bits(Math.tanh(x));
            case "exp" -> bits(Math.exp(x));
            case "expm1" -> bits(Math.expm1(x));
            case "log" -> bits(Math.log(x));
            case "log10" -> bits(Math.log10(x));
            case "log1p" -> bits(Math.log1p(x));
            case "pow" -> bits(Math.pow(x, y));
            case "cbrt" -> bits(Math.cbrt(x));
            case "hypot" -> bits(Math.hypot(x, y));
            case "sqrt" -> bits(Math.sqrt(x));
            case "doubles" -> digest(Math.floor(x), Math.ceil(x), Math.rint(x), Math.abs(x),
                    Math.min(x, y), Math.max(x, y), Math.fma(x, y, z), Math.IEEEremainder(x, y), x % y,
                    Math.signum(x), Math.ulp(x), Math.nextAfter(x, y), Math.scalb(x, (int) y),
                    Math.toRadians(x), Math.toDegrees(x), Math.getExponent(x)) + Math.round(x);
            case "floats" -> digest(Math.abs((float) x), Math.min((float) x, (float) y),
                    Math.max((float) x, (float) y), Math.fma((float) x, (float) y, (float) z),
                    (float) x % (float) y, Math.signum((float) x), Math.round((float) x));
            default -> Arrays.hashCode(new long[] {Math.multiplyHigh(a, b), Math.abs(a),
                    Math.abs((int) a), Math.min(a, b), Math.max(a, b), Math.min((int) a, (int) b),
                    Math.max((int) a, (int) b), Math.floorDiv(a, b | 1), Math.floorMod(a, b | 1)});
        };
    }

    static long digest(double... values) {
        long digest = 0;
        for (double value : values) digest = Long.rotateLeft(digest, 5) * 31 + bits(value);
        return digest;
    }

    static long strict(String function, double x, double y) {
        return bits(switch (function) {
            case "sin" -> StrictMath.sin(x);
            case "cos" -> StrictMath.cos(x);
            case "tan" -> StrictMath.tan(x);
            case "asin" -> StrictMath.asin(x);
            case "acos" -> StrictMath.acos(x);
            case "atan" -> StrictMath.atan(x);
            case "atan2" -> StrictMath.atan2(x, y);
            case "sinh" -> StrictMath.sinh(x);
            case "cosh" -> StrictMath.cosh(x);
            case "tanh" -> StrictMath.tanh(x);
            case "exp" -> StrictMath.exp(x);
            case "expm1" -> StrictMath.expm1(x);
            case "log" -> StrictMath.log(x);
            case "log10" -> StrictMath.log10(x);
            case "log1p" -> StrictMath.log1p(x);
            case "pow" -> StrictMath.pow(x, y);
            case "cbrt" -> StrictMath.cbrt(x);
            case "hypot" -> StrictMath.hypot(x, y);
            case "sqrt" -> StrictMath.sqrt(x);
            default -> 0;
        });
    }

    public static void main(String[] args) throws Exception {
        List<String> lines = Files.readAllLines(Path.of(args[0]));
        StringBuilder results = new StringBuilder();
        for (int round = Integer.parseInt(args[1]); round > 0; round--) {
            results.setLength(0);
            for (String line : lines) {
                String[] words = line.split(" ");
                long a = Long.parseLong(words[1]), b = Long.parseLong(words[2]);
                results.append(fast(words[0], a, b, Long.parseLong(words[3]))).append(' ')
                        .append(strict(words[0], Double.longBitsToDouble(a), Double.longBitsToDouble(b)))
                        .append('\n');
            }
        }
        System.out.print(results);
    }
}
