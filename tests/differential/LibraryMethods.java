import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Arrays;
import java.util.Base64;
import java.util.Objects;
import java.util.Random;
import java.util.function.Supplier;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.ChaCha20ParameterSpec;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Calls the methods that have leaf functions, with good and bad arguments, and prints checksums. */
public class LibraryMethods {
    static final double[] DOUBLES = {0, -0d, 1, -1, 0.5, -0.5, 2.5, 3, 1e300, Double.MIN_VALUE, Double.NaN,
                                     Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};
    static final Charset[] CHARSETS = {StandardCharsets.UTF_8, StandardCharsets.ISO_8859_1, StandardCharsets.US_ASCII};
    static final String[] CIPHERS = {"AES/GCM/NoPadding", "AES/CTR/NoPadding", "AES/CBC/PKCS5Padding", "AES/ECB/PKCS5Padding",
                                     "AES/CFB/NoPadding", "DES/CTR/NoPadding", "DES/CBC/PKCS5Padding"};
    static final Random RANDOM = new Random(1);
    static long checksum;

    static void note(Supplier<Object> call) {
        Object result;
        try {
            result = call.get();
        } catch (RuntimeException e) {
            result = e.getClass().getName();
        }
        for (char c : Arrays.deepToString(new Object[] {result}).toCharArray()) checksum = checksum * 131 + c;
    }

    static int position() { return RANDOM.nextInt(20) == 0 ? Integer.MAX_VALUE : RANDOM.nextInt(44) - 2; }

    static String text() {
        char[] characters = new char[RANDOM.nextInt(RANDOM.nextBoolean() ? 4 : RANDOM.nextInt(4) == 0 ? 500 : 50)];
        char unusual = "b\u007f\u0080\u00ff\u0100\uff61".charAt(RANDOM.nextInt(6));
        for (int i = 0; i < characters.length; i++) characters[i] = RANDOM.nextInt(Math.max(characters.length / 2, 16)) == 0 ? unusual : 'a';
        return new String(characters);
    }

    static void strings() {
        String a = text();
        String b = text();
        Charset charset = CHARSETS[RANDOM.nextInt(CHARSETS.length)];

        note(() -> new Object[] {a.length(), a.hashCode(), a.hashCode(), a.equals(b), a.equals(null), a.compareTo(b)});
        note(() -> a.charAt(position()));
        note(() -> new int[] {a.indexOf(b), a.indexOf(b, position()), a.indexOf(RANDOM.nextBoolean() ? 255 : 353, position())});
        note(() -> new StringBuilder(a).append('\u0100').append(b).substring(position()));
        note(() -> { char[] to = new char[40]; a.getChars(position(), position(), to, position() / 8); return to; });
        note(() -> new String(a.getBytes(charset), position() / 8, position(), charset));
        note(() -> charset.encode(CharBuffer.wrap(a.toCharArray())).array());
        note(() -> Arrays.mismatch(a.toCharArray(), b.toCharArray()) + " " + Arrays.equals(a.toCharArray(), b.toCharArray()));
    }

    /** Two strings that agree for long, and a piece of one to look for. */
    static void similarStrings() {
        String a = text() + text();
        int start = RANDOM.nextInt(a.length() + 1), end = Math.min(a.length(), start + RANDOM.nextInt(12));
        String b = a.substring(0, start) + text(), piece = a.substring(start, end) + (RANDOM.nextInt(4) == 0 ? text() : "");
        char[] characters = a.toCharArray();

        note(() -> new Object[] {a.compareTo(b), b.compareTo(a), a.equals(b), a.equals(new String(characters)), a.startsWith(b), b.hashCode()});
        note(() -> new int[] {a.indexOf(piece), b.indexOf(piece, position() * 3), new StringBuilder(a).indexOf(piece), a.indexOf("\u0100\uff61b".charAt(start % 3), position())});
        note(() -> new int[] {Arrays.mismatch(characters, b.toCharArray()), Arrays.hashCode(characters), Arrays.hashCode(a.getBytes(StandardCharsets.UTF_8))});
        note(() -> new String(characters, position(), position() * 3));
    }

    static Object array() {
        switch (RANDOM.nextInt(6)) {
            case 0: return RANDOM.ints(40).toArray();
            case 1: return text().getBytes(StandardCharsets.UTF_8);
            case 2: return text().split("b");
            case 3: return new Object[] {"a", null, 3, "b", "c", "d", "e", "f"};
            case 4: return new int[40][];
            default: return RANDOM.nextBoolean() ? null : "no array";
        }
    }

    static void arrays() {
        Object from = array();
        Object to = RANDOM.nextInt(4) == 0 ? from : array();
        long value = RANDOM.nextBoolean() ? RANDOM.nextLong() : -RANDOM.nextInt(2);

        note(() -> { System.arraycopy(from, position() / 8, to, position() / 8, position() / 4); return null; });
        note(() -> to);
        note(() -> { short[] a = new short[39]; Arrays.fill(a, position(), position(), (short) value); return a; });
        note(() -> { float[] a = new float[7]; Arrays.fill(a, value); return a; });
        note(() -> { long[] a = new long[39]; Arrays.fill(a, position(), position(), value); return a; });
        note(() -> { boolean[] a = new boolean[9]; Arrays.fill(a, value < 0); return a; });
        note(() -> { byte[] a = new byte[400]; Arrays.fill(a, position(), position() * 9, (byte) value); return Arrays.hashCode(a); });
        note(() -> { int[] a = new int[position() & 255]; Arrays.fill(a, (int) value); return Arrays.hashCode(a); });
        note(() -> { short[] a = new short[position() & 255]; Arrays.fill(a, (short) value); return Arrays.hashCode(a) + Arrays.hashCode((int[]) null); });
        note(() -> {
            ByteBuffer direct = ByteBuffer.allocateDirect(90).put(randomBytes(90));
            byte[] bytes = new byte[60];
            direct.put(position(), direct, position(), position()).get(position(), bytes, position() / 4, position());
            return bytes;
        });
    }

    static void numbers() {
        double x = DOUBLES[RANDOM.nextInt(DOUBLES.length)];
        double y = DOUBLES[RANDOM.nextInt(DOUBLES.length)];
        long bits = RANDOM.nextLong() >> RANDOM.nextInt(64) << RANDOM.nextInt(64);
        BigInteger a = new BigInteger(RANDOM.nextInt(900), RANDOM);
        BigInteger b = BigInteger.ONE.shiftLeft(RANDOM.nextInt(300) + 1).subtract(BigInteger.ONE);

        note(() -> new double[] {Math.sqrt(x), Math.floor(x), Math.ceil(x), Math.rint(x), Math.fma(x, y, 1), Math.fma((float) x, 3f, (float) y)});
        note(() -> new double[] {Math.min(x, y), Math.max(x, y), Math.min((float) x, (float) y), Math.max((float) x, (float) y), Math.pow(x, 2)});
        note(() -> new double[] {Math.fma(x, 0.1, y), Math.fma(y, y, y), Math.fma(0.1, bits, -0.1 * bits), Math.fma(0.1f, bits, -0.1f * bits)});
        note(() -> Math.multiplyExact(bits, RANDOM.nextLong() >> RANDOM.nextInt(64)));
        note(() -> Objects.checkIndex(bits, RANDOM.nextLong() >> RANDOM.nextInt(64)));
        note(() -> { long sum = 0, length = bits % 200; for (int i = position() % 50; i < 20; i++) sum += Objects.checkIndex(i * 8L, length); return sum; });
        // These may differ between JVMs in the last place.
        note(() -> new float[] {(float) Math.pow(x, y), (float) Math.log(x), (float) Math.exp(x), (float) Math.sin(x), (float) Math.cos(x), (float) Math.tan(x)});
        note(() -> new long[] {Long.bitCount(bits), Long.reverseBytes(bits), Long.numberOfLeadingZeros(bits), Long.numberOfTrailingZeros(bits), Math.multiplyHigh(bits, ~bits)});
        note(() -> new int[] {Integer.bitCount((int) bits), Integer.reverseBytes((int) bits), Integer.numberOfLeadingZeros((int) bits), Integer.numberOfTrailingZeros((int) bits)});
        note(() -> new long[] {a.multiply(b).hashCode(), a.pow(2).hashCode(), a.modPow(BigInteger.valueOf(77), b).hashCode(), b.modPow(b.shiftRight(280), a.setBit(0)).hashCode()});
    }

    static byte[] digest(String algorithm, byte[] bytes, int start) {
        try {
            MessageDigest digest = MessageDigest.getInstance(algorithm);
            digest.update(bytes, start, bytes.length - start);
            return digest.digest();
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError(e);
        }
    }

    static void checksums() {
        byte[] bytes = new byte[RANDOM.nextInt(400)];
        RANDOM.nextBytes(bytes);

        for (Checksum sum : new Checksum[] {new CRC32(), new CRC32C(), new Adler32()}) {
            note(() -> { sum.update(position()); sum.update(bytes, 0, position() / 4); return sum.getValue(); });
            note(() -> { sum.update(bytes, position(), position() * 7); return sum.getValue(); });
            note(() -> { sum.update(ByteBuffer.allocateDirect(bytes.length).put(bytes).position(position())); return sum.getValue(); });
        }
        for (String algorithm : new String[] {"MD5", "SHA-1", "SHA-224", "SHA-256", "SHA-384", "SHA-512", "SHA3-256"}) note(() -> digest(algorithm, bytes, position()));
    }

    static void base64() {
        int kind = RANDOM.nextInt(3);
        Base64.Encoder encoder = kind == 0 ? Base64.getEncoder() : kind == 1 ? Base64.getUrlEncoder().withoutPadding() : Base64.getMimeEncoder();
        Base64.Decoder decoder = kind == 0 ? Base64.getDecoder() : kind == 1 ? Base64.getUrlDecoder() : Base64.getMimeDecoder();
        byte[] bytes = randomBytes(RANDOM.nextInt(RANDOM.nextInt(20) == 0 ? 4000 : 100)), text = encoder.encode(bytes);

        note(() -> { byte[] to = new byte[text.length + 1]; Arrays.fill(to, (byte) 7); encoder.encode(bytes, to); return Arrays.hashCode(to); });
        note(() -> Arrays.equals(decoder.decode(text), bytes));
        note(() -> { text[RANDOM.nextInt(text.length)] = (byte) (RANDOM.nextBoolean() ? "=+/-_ \n@[`{:".charAt(RANDOM.nextInt(12)) : RANDOM.nextInt()); return Arrays.hashCode(decoder.decode(text)); });
    }

    /** Lengths on both sides of what one masked vector holds, with overlaps in both directions. */
    static void shortSpans() {
        int from = RANDOM.nextInt(20), to = RANDOM.nextInt(20), count = RANDOM.nextInt(RANDOM.nextBoolean() ? 20 : 80);
        byte[] bytes = randomBytes(100), first = Arrays.copyOf(bytes, count), second = Arrays.copyOf(bytes, RANDOM.nextBoolean() ? count : from + to);
        Integer[] boxes = RANDOM.ints(100, 0, 99).boxed().toArray(Integer[]::new);
        long[] longs = RANDOM.longs(100).toArray();
        if (count > 0 && RANDOM.nextBoolean()) first[RANDOM.nextInt(count)] = (byte) (RANDOM.nextBoolean() ? 0 : to * 13);
        String a = new String(first, StandardCharsets.ISO_8859_1), b = new String(second, StandardCharsets.ISO_8859_1);

        note(() -> new Object[] {Arrays.equals(first, to == 0 ? null : second), Arrays.compare(first, second), a.compareTo(b), b.compareTo(a), a.compareTo(a + '\0'), a.equals(b)});
        note(() -> { System.arraycopy(bytes, from, bytes, to, count); return bytes; });
        note(() -> { System.arraycopy(boxes, from, boxes, to, count); return Arrays.copyOf(boxes, count + 20).clone(); });
        note(() -> { System.arraycopy(longs, from, longs, to, count); return Arrays.hashCode(longs); });
        note(() -> { Arrays.fill(bytes, from, from + count, (byte) to); return bytes; });
        note(() -> new long[] {~longs[0] & longs[1], from & ~count, (~from & to) == 0 ? 1 : 2, Long.rotateLeft(longs[2], 13), Integer.rotateRight((int) longs[3], 39)});
    }

    static void sorts() {
        int length = RANDOM.nextInt(RANDOM.nextInt(50) == 0 ? 6000 : 200), start = RANDOM.nextInt(4), kinds = 1 + RANDOM.nextInt(RANDOM.nextBoolean() ? 3 : 300);
        long[] pool = RANDOM.longs(kinds).map(x -> x % 5 == 0 ? Long.MAX_VALUE + (x & 1) : x).toArray();
        long[] longs = RANDOM.ints(length, 0, kinds).mapToLong(i -> pool[i]).toArray();
        int[] ints = Arrays.stream(longs).mapToInt(x -> (int) (x >> 32)).toArray();
        double[] doubles = Arrays.stream(longs).mapToDouble(x -> x % 3 == 0 ? DOUBLES[Math.floorMod(x, DOUBLES.length)] : x).toArray();
        float[] floats = new float[length];
        for (int i = 0; i < length; i++) floats[i] = (float) doubles[i];

        note(() -> { Arrays.sort(ints, start, length - start); return Arrays.hashCode(ints); });
        note(() -> { Arrays.sort(longs, start, length - start); return Arrays.hashCode(longs); });
        note(() -> { Arrays.sort(floats, start, length - start); return Arrays.hashCode(floats); });
        note(() -> { Arrays.parallelSort(doubles, start, length - start); return Arrays.hashCode(doubles); });
    }

    static byte[] randomBytes(int length) {
        byte[] bytes = new byte[length];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    static AlgorithmParameterSpec describe(String name, byte[] start) {
        if (name.equals("ChaCha20")) return new ChaCha20ParameterSpec(start, start[0] % 2 == 0 ? start[1] & 1 : start[1]); // it may wrap round
        return name.contains("ECB") ? null : name.contains("GCM") ? new GCMParameterSpec(128, start) : new IvParameterSpec(start);
    }

    /** Works in pieces of any length, into an array that may overlap the input. */
    static byte[] crypt(String name, int mode, SecretKeySpec key, byte[] start, byte[] input) {
        try {
            Cipher cipher = Cipher.getInstance(name);
            cipher.init(mode, key, describe(name, start));
            if (name.contains("GCM") || name.contains("Poly")) cipher.updateAAD(start);
            byte[] from = new byte[input.length + 100];
            byte[] to = RANDOM.nextBoolean() ? from : new byte[from.length];
            int read = 32, first = RANDOM.nextInt(5) * 8, written = first;
            System.arraycopy(input, 0, from, read, input.length);
            for (int size; (size = RANDOM.nextInt(Math.max(200, 2 * input.length))) < 32 + input.length - read; read += size) written += cipher.update(from, read, size, to, written);
            written += cipher.doFinal(from, read, 32 + input.length - read, to, written);
            return Arrays.copyOfRange(to, first, written);
        } catch (GeneralSecurityException e) {
            return e.getClass().getName().getBytes();
        }
    }

    static void ciphers() {
        String name = CIPHERS[RANDOM.nextInt(CIPHERS.length)];
        boolean isAes = name.startsWith("AES");
        SecretKeySpec key = new SecretKeySpec(randomBytes(isAes ? 16 + 8 * RANDOM.nextInt(3) : 8), name.substring(0, 3));
        byte[] start = randomBytes(isAes ? 16 : 8);
        Arrays.fill(start, RANDOM.nextInt(start.length), start.length, (byte) -1); // so that the counter carries
        start[start.length - 1] -= RANDOM.nextInt(20);
        byte[] sealed = crypt(name, Cipher.ENCRYPT_MODE, key, start, randomBytes(isAes && RANDOM.nextInt(100) == 0 ? 70_000 : RANDOM.nextInt(600)));

        note(() -> Arrays.hashCode(sealed));
        note(() -> Arrays.hashCode(crypt(name, Cipher.DECRYPT_MODE, key, start, sealed)));
    }

    static void chaCha() {
        String name = RANDOM.nextBoolean() ? "ChaCha20" : "ChaCha20-Poly1305";
        SecretKeySpec key = new SecretKeySpec(randomBytes(32), "ChaCha20");
        byte[] nonce = randomBytes(12);
        byte[] sealed = crypt(name, Cipher.ENCRYPT_MODE, key, nonce, randomBytes(RANDOM.nextInt(RANDOM.nextInt(50) == 0 ? 70_000 : 2000)));

        note(() -> Arrays.hashCode(sealed));
        note(() -> Arrays.hashCode(crypt(name, Cipher.DECRYPT_MODE, key, nonce, sealed)));
    }

    public static void main(String[] args) {
        for (Runnable group : new Runnable[] {LibraryMethods::strings, LibraryMethods::similarStrings, LibraryMethods::arrays, LibraryMethods::numbers, LibraryMethods::checksums, LibraryMethods::base64, LibraryMethods::ciphers,
                                              LibraryMethods::chaCha, LibraryMethods::shortSpans, LibraryMethods::sorts}) {
            for (int i = 0; i < Integer.parseInt(args[0]); i++) group.run();
            System.out.println(checksum);
        }
    }
}
