import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetEncoder;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Times the methods for which HotSpot 17 has intrinsics, through the public methods that reach them.
 * A number in a name is the size of the data. Each loop is written out, so that it has its own profile.
 */
public class Intrinsics extends Operations {
    static final Random RANDOM = new Random(1);
    static final int[] INTS = RANDOM.ints(1024).toArray();
    static final long[] LONGS = RANDOM.longs(1024).toArray();
    static final double[] DOUBLES = RANDOM.doubles(1024, -100, 100).toArray();
    static final Object[] OBJECTS = IntStream.range(0, 1024).mapToObj(i -> i % 3 == 0 ? "" + i : i).toArray();
    static final VarHandle BYTES = MethodHandles.arrayElementVarHandle(byte[].class);
    static final VarHandle LONG_VIEW = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    static final int[] SIZES = {12, 1000};

    static int i(int n) { return INTS[n & 1023]; }
    static long j(int n) { return LONGS[n & 1023]; }
    static double d(int n) { return DOUBLES[n & 1023]; }
    static float f(int n) { return (float) d(n); }
    static Object o(int n) { return OBJECTS[n & 1023]; }
    static long bits(double value) { return Double.doubleToRawLongBits(value); }

    static byte[] randomBytes(int size) {
        byte[] bytes = new byte[size];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    /** Two equal strings, of letters from first on, that end in "xyz". Loops alternate, lest a call be hoisted. */
    static String[] texts(char first, int size) {
        StringBuilder text = new StringBuilder();
        while (text.length() < size - 3) text.append((char) (first + RANDOM.nextInt(23)));
        char[] characters = text.append("xyz").toString().toCharArray();
        return new String[] {new String(characters), new String(characters)};
    }

    static void addFloating() {
        add("Math.sin", n -> { long s = 0; while (n-- > 0) s += bits(Math.sin(d(n))); return s; });
        add("Math.cos", n -> { long s = 0; while (n-- > 0) s += bits(Math.cos(d(n))); return s; });
        add("Math.tan", n -> { long s = 0; while (n-- > 0) s += bits(Math.tan(d(n))); return s; });
        add("Math.atan2", n -> { long s = 0; while (n-- > 0) s += bits(Math.atan2(d(n), d(n + 1))); return s; });
        add("Math.tanh", n -> { long s = 0; while (n-- > 0) s += bits(Math.tanh(d(n) / 32)); return s; });
        add("Math.cbrt", n -> { long s = 0; while (n-- > 0) s += bits(Math.cbrt(d(n))); return s; });
        add("Math.exp", n -> { long s = 0; while (n-- > 0) s += bits(Math.exp(d(n))); return s; });
        add("Math.log", n -> { long s = 0; while (n-- > 0) s += bits(Math.log(d(n) + 100)); return s; });
        add("Math.log10", n -> { long s = 0; while (n-- > 0) s += bits(Math.log10(d(n) + 100)); return s; });
        add("Math.pow", n -> { long s = 0; while (n-- > 0) s += bits(Math.pow(d(n) + 100, d(n + 1))); return s; });
        add("Math.pow-2", n -> { long s = 0; while (n-- > 0) s += bits(Math.pow(d(n), 2)); return s; });
        add("Math.pow-0.5", n -> { long s = 0; while (n-- > 0) s += bits(Math.pow(d(n) + 100, 0.5)); return s; });
        add("Math.sqrt", n -> { long s = 0; while (n-- > 0) s += bits(Math.sqrt(d(n) + 100)); return s; });
        add("Math.floor", n -> { long s = 0; while (n-- > 0) s += bits(Math.floor(d(n))); return s; });
        add("Math.round-double", n -> { long s = 0; while (n-- > 0) s += Math.round(d(n)); return s; });
        add("Math.round-float", n -> { long s = 0; while (n-- > 0) s += Math.round(f(n)); return s; });
        add("Math.fma", n -> { long s = 0; while (n-- > 0) s += bits(Math.fma(d(n), d(n + 1), 3)); return s; });
        add("Math.abs", n -> { long s = 0; while (n-- > 0) s += bits(Math.abs(d(n))); return s; });
        add("Math.max-double", n -> { long s = 0; while (n-- > 0) s += bits(Math.max(d(n), d(n + 1))); return s; });
        add("Math.min-float", n -> { long s = 0; while (n-- > 0) s += bits(Math.min(f(n), f(n + 1))); return s; });
        add("Math.signum", n -> { long s = 0; while (n-- > 0) s += bits(Math.signum(d(n))); return s; });
        add("Math.copySign", n -> { long s = 0; while (n-- > 0) s += bits(Math.copySign(d(n), d(n + 1))); return s; });
        add("doubleToLongBits", n -> { long s = 0; while (n-- > 0) s += Double.doubleToLongBits(d(n)); return s; });
        add("isFinite", n -> { long s = 0; while (n-- > 0) s += Double.isFinite(d(n)) && !Float.isInfinite(f(n)) ? 1 : 0; return s; });
        add("Double.valueOf", n -> { Double s = 0d; while (n-- > 0) s += d(n); return s.longValue(); });
    }

    static void addIntegers() {
        add("Math.addExact", n -> { long s = 0; while (n-- > 0) s += Math.addExact(i(n) >> 2, i(n + 1) >> 2); return s; });
        add("Math.subtractExact", n -> { long s = 0; while (n-- > 0) s += Math.subtractExact(j(n) >> 2, j(n + 1) >> 2); return s; });
        add("Math.multiplyExact-int", n -> { long s = 0; while (n-- > 0) s += Math.multiplyExact(i(n) >> 17, i(n + 1) >> 17); return s; });
        add("Math.multiplyExact-long", n -> { long s = 0; while (n-- > 0) s += Math.multiplyExact(j(n) >> 20, j(n + 1) >> 50); return s; });
        add("Math.multiplyHigh", n -> { long s = 0; while (n-- > 0) s += Math.multiplyHigh(j(n), j(n + 1)); return s; });
        add("Math.max-long", n -> { long s = 0; while (n-- > 0) s += Math.max(j(n), j(n + 1)); return s; });
        add("bitCount", n -> { long s = 0; while (n-- > 0) s += Long.bitCount(j(n)); return s; });
        add("numberOfLeadingZeros", n -> { long s = 0; while (n-- > 0) s += Integer.numberOfLeadingZeros(i(n)); return s; });
        add("Long.reverse", n -> { long s = 0; while (n-- > 0) s += Long.reverse(j(n)); return s; });
        add("Integer.reverse", n -> { long s = 0; while (n-- > 0) s += Integer.reverse(i(n)); return s; });
        add("Short.reverseBytes", n -> { long s = 0; while (n-- > 0) s += Short.reverseBytes((short) i(n)); return s; });
        add("Long.compareUnsigned", n -> { long s = 0; while (n-- > 0) s += Long.compareUnsigned(j(n), j(n + 1)); return s; });
        add("Long.divideUnsigned", n -> { long s = 0; while (n-- > 0) s += Long.divideUnsigned(j(n), j(n + 1) >>> 20); return s; });
        add("Long.remainderUnsigned", n -> { long s = 0; while (n-- > 0) s += Long.remainderUnsigned(j(n), j(n + 1) >>> 20); return s; });
        add("Integer.divideUnsigned", n -> { long s = 0; while (n-- > 0) s += Integer.divideUnsigned(i(n), i(n + 1) >>> 8 | 1); return s; });
        add("checkIndex-long", n -> { long s = 0; while (n-- > 0) s += Objects.checkIndex(j(n) >>> 8, j(n + 1) >>> 1 | 1L << 60); return s; });
        add("Character.isDigit", n -> { long s = 0; while (n-- > 0) s += Character.isDigit(i(n) & 127) ? 1 : 0; return s; });
        add("Character.isWhitespace", n -> { long s = 0; while (n-- > 0) s += Character.isWhitespace(i(n) & 127) ? 1 : 0; return s; });
        add("Character.valueOf", n -> { long s = 0; while (n-- > 0) s += Character.valueOf((char) i(n)).charValue(); return s; });
        add("Integer.toString", n -> { while (n-- > 0) escaped = Integer.toString(i(n)); return 0; });
        add("CRC32-byte", n -> { CRC32 crc = new CRC32(); while (n-- > 0) crc.update(n); return crc.getValue(); });
        add("IntStream.sum", n -> IntStream.range(0, n).map(Intrinsics::i).sum());
    }

    static void addObjects() {
        Class<?>[] classes = {String.class, Number.class, Comparable.class, int[].class};
        WeakReference<Object> weak = new WeakReference<>(OBJECTS);
        AtomicReference<Object> atomic = new AtomicReference<>();
        ThreadLocal<Object> local = ThreadLocal.withInitial(Object::new);
        byte[] bytes = new byte[1032];

        add("Class.isInstance", n -> { long s = 0; while (n-- > 0) s += classes[n & 3].isInstance(o(n)) ? 1 : 0; return s; });
        add("Class.isAssignableFrom", n -> { long s = 0; while (n-- > 0) s += classes[n & 3].isAssignableFrom(o(n).getClass()) ? 1 : 0; return s; });
        add("Class.cast", n -> { while (n-- > 0) escaped = classes[2].cast(o(n)); return 0; });
        add("Class.getModifiers", n -> { long s = 0; while (n-- > 0) s += classes[n & 3].getModifiers(); return s; });
        add("Reference.get", n -> { while (n-- > 0) escaped = weak.get(); return 0; });
        add("Reference.clear", n -> { while (n-- > 0) { WeakReference<Object> each = new WeakReference<>(OBJECTS); escaped = each; each.clear(); } return 0; });
        add("ThreadLocal.get", n -> { while (n-- > 0) escaped = local.get(); return 0; });
        add("currentTimeMillis", n -> { long s = 0; while (n-- > 0) s += System.currentTimeMillis(); return s; });
        add("notifyAll", n -> { while (n-- > 0) synchronized (bytes) { bytes.notifyAll(); } return 0; });
        add("getAndSet-reference", n -> { while (n-- > 0) escaped = atomic.getAndSet(o(n)); return 0; });
        add("compareAndSet-byte", n -> { long s = 0; while (n-- > 0) s += BYTES.compareAndSet(bytes, 0, bytes[0], (byte) n) ? 1 : 0; return s; });
        add("getLong-of-bytes", n -> { long s = 0; while (n-- > 0) s += (long) LONG_VIEW.get(bytes, n & 1023); return s; });
        add("light-fences", n -> { while (n-- > 0) { sink++; VarHandle.storeStoreFence(); VarHandle.acquireFence(); VarHandle.releaseFence(); } return 0; });
        add("new-int-3-3", n -> { while (n-- > 0) escaped = new int[3][3]; return 0; });
    }

    static void addArrays(int size) {
        byte[][] bytes = {new byte[size], new byte[size]};
        int[][] ints = {Arrays.copyOf(INTS, size), Arrays.copyOf(INTS, size)};
        Object[] objects = Arrays.copyOf(OBJECTS, size);
        Object[] words = Arrays.stream(objects).map(String::valueOf).toArray();
        ByteBuffer direct = ByteBuffer.allocateDirect(size), other = ByteBuffer.allocateDirect(size);

        add("arraycopy-" + size, n -> { while (n-- > 0) System.arraycopy(bytes[n & 1], 0, bytes[~n & 1], 0, size); return 0; });
        add("copyOf-bytes-" + size, n -> { while (n-- > 0) escaped = Arrays.copyOf(bytes[0], size + 1); return 0; });
        add("copyOf-objects-" + size, n -> { while (n-- > 0) escaped = Arrays.copyOf(objects, size + 1); return 0; });
        add("copyOf-checked-" + size, n -> { while (n-- > 0) escaped = Arrays.copyOf(words, size, String[].class); return 0; });
        add("copyOfRange-" + size, n -> { while (n-- > 0) escaped = Arrays.copyOfRange(objects, 1, size); return 0; });
        add("fill-" + size, n -> { while (n-- > 0) Arrays.fill(ints[0], n); ints[1] = ints[0].clone(); return 0; });
        add("equals-bytes-" + size, n -> { long s = 0; while (n-- > 0) s += Arrays.equals(bytes[n & 1], bytes[~n & 1]) ? 1 : 0; return s; });
        add("mismatch-ints-" + size, n -> { long s = 0; while (n-- > 0) s += Arrays.mismatch(ints[n & 1], ints[~n & 1]); return s; });
        add("hashCode-bytes-" + size, n -> { long s = 0; while (n-- > 0) s += Arrays.hashCode(bytes[n & 1]); return s; });
        add("hashCode-ints-" + size, n -> { long s = 0; while (n-- > 0) s += Arrays.hashCode(ints[n & 1]); return s; });
        add("sort-ints-" + size, n -> { int[] copy = new int[size]; while (n-- > 0) { System.arraycopy(INTS, n % 24, copy, 0, size); Arrays.sort(copy); } return copy[0]; });
        add("direct-get-" + size, n -> { while (n-- > 0) direct.get(0, bytes[0]); return 0; });
        add("direct-put-" + size, n -> { while (n-- > 0) direct.clear().put(other.clear()); return 0; });
    }

    static void addStrings(int size) {
        String[] narrow = texts('a', size), wide = texts('\u0430', size);
        String[] mixed = {narrow[0], narrow[0] + '\u0430'};
        char[] narrowChars = narrow[0].toCharArray(), wideChars = wide[0].toCharArray();
        byte[] ascii = narrow[0].getBytes(StandardCharsets.UTF_8);
        String wideEnd = wide[0].substring(size - 4);

        add("equals-latin1-" + size, n -> { long s = 0; while (n-- > 0) s += narrow[n & 1].equals(narrow[~n & 1]) ? 1 : 0; return s; });
        add("compareTo-latin1-" + size, n -> { long s = 0; while (n-- > 0) s += narrow[n & 1].compareTo(narrow[~n & 1]); return s; });
        add("compareTo-utf16-" + size, n -> { long s = 0; while (n-- > 0) s += wide[n & 1].compareTo(wide[~n & 1]); return s; });
        add("compareTo-mixed-" + size, n -> { long s = 0; while (n-- > 0) s += mixed[n & 1].compareTo(mixed[~n & 1]); return s; });
        add("indexOf-char-latin1-" + size, n -> { long s = 0; while (n-- > 0) s += narrow[n & 1].indexOf('z'); return s; });
        add("indexOf-char-utf16-" + size, n -> { long s = 0; while (n-- > 0) s += wide[n & 1].indexOf('z'); return s; });
        add("indexOf-latin1-" + size, n -> { long s = 0; while (n-- > 0) s += narrow[n & 1].indexOf("abz"); return s; });
        add("indexOf-utf16-" + size, n -> { long s = 0; while (n-- > 0) s += wide[n & 1].indexOf(wideEnd); return s; });
        add("indexOf-mixed-" + size, n -> { long s = 0; while (n-- > 0) s += wide[n & 1].indexOf("xyz"); return s; });
        add("contains-" + size, n -> { long s = 0; while (n-- > 0) s += narrow[n & 1].contains("xyz") ? 1 : 0; return s; });
        add("startsWith-" + size, n -> { long s = 0; while (n-- > 0) s += narrow[n & 1].startsWith(narrow[~n & 1]) ? 1 : 0; return s; });
        add("hashCode-latin1-" + size, n -> { long s = 0; while (n-- > 0) s += narrow[0].substring(1).hashCode(); return s; });
        add("hashCode-utf16-" + size, n -> { long s = 0; while (n-- > 0) s += wide[0].substring(1).hashCode(); return s; });
        add("from-latin1-chars-" + size, n -> { while (n-- > 0) escaped = new String(narrowChars); return 0; });
        add("from-utf16-chars-" + size, n -> { while (n-- > 0) escaped = new String(wideChars); return 0; });
        add("toCharArray-latin1-" + size, n -> { while (n-- > 0) escaped = narrow[0].toCharArray(); return 0; });
        add("toCharArray-utf16-" + size, n -> { while (n-- > 0) escaped = wide[0].toCharArray(); return 0; });
        add("decode-UTF-8-" + size, n -> { while (n-- > 0) escaped = new String(ascii, StandardCharsets.UTF_8); return 0; });
        add("getBytes-UTF-8-" + size, n -> { while (n-- > 0) escaped = narrow[0].getBytes(StandardCharsets.UTF_8); return 0; });
        add("StringBuilder-" + size, n -> { while (n-- > 0) escaped = new StringBuilder().append(narrow[0]).append(':').append(n).toString(); return 0; });
        for (Charset charset : List.of(StandardCharsets.ISO_8859_1, StandardCharsets.UTF_8)) {
            CharsetEncoder encoder = charset.newEncoder();
            CharBuffer from = CharBuffer.wrap(narrowChars);
            ByteBuffer to = ByteBuffer.allocate(size);
            add("encode-" + charset + "-" + size, n -> { while (n-- > 0) encoder.encode(from.clear(), to.clear(), false); return 0; });
        }
    }

    static void addCodes(int size) {
        byte[] bytes = randomBytes(size), text = Base64.getEncoder().encode(bytes);

        int[] shuffled = new java.util.Random(size).ints(size).toArray();
        add("Arrays.sort-" + size, n -> { while (n-- > 0) Arrays.sort(shuffled.clone()); return 0; });
        add("Base64-encode-" + size, n -> { while (n-- > 0) escaped = Base64.getEncoder().encode(bytes); return 0; });
        add("Base64-decode-" + size, n -> { while (n-- > 0) escaped = Base64.getDecoder().decode(text); return 0; });
        for (Checksum sum : List.of(new CRC32(), new CRC32C(), new Adler32())) {
            add(sum.getClass().getSimpleName() + "-" + size, n -> { while (n-- > 0) sum.update(bytes, 0, size); return sum.getValue(); });
        }
    }

    static void addCipher(String name, String transformation, int mode, int size) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance(transformation);
        SecretKeySpec key = new SecretKeySpec(randomBytes(32), transformation.split("[/-]")[0]);
        byte[] from = randomBytes(size), to = new byte[size + 16];
        ByteBuffer nonce = ByteBuffer.allocate(12);

        if (name.endsWith("GCM") || name.startsWith("ChaCha")) {
            add(name + "-" + size, n -> {
                while (n-- > 0) {
                    nonce.putLong(0, ++sink);
                    cipher.init(mode, key, name.endsWith("GCM") ? new GCMParameterSpec(128, nonce.array()) : new IvParameterSpec(nonce.array()));
                    cipher.doFinal(from, 0, size, to);
                }
                return 0;
            });
        } else {
            cipher.init(mode, key, name.contains("ECB") ? null : new IvParameterSpec(new byte[16]));
            add(name + "-" + size, n -> { while (n-- > 0) cipher.update(from, 0, size, to); return 0; });
        }
    }

    static void addCryptography(int size) throws GeneralSecurityException {
        byte[] bytes = randomBytes(size);

        for (String name : List.of("MD5", "SHA-1", "SHA-256", "SHA-512", "SHA3-256")) {
            MessageDigest digest = MessageDigest.getInstance(name);
            add(name + "-" + size, n -> { while (n-- > 0) escaped = digest.digest(bytes); return 0; });
        }
        for (String mode : List.of("ECB", "CBC", "CTR", "GCM")) addCipher("AES-" + mode, "AES/" + mode + "/NoPadding", Cipher.ENCRYPT_MODE, size);
        for (String mode : List.of("ECB", "CBC")) addCipher("AES-" + mode + "-decrypt", "AES/" + mode + "/NoPadding", Cipher.DECRYPT_MODE, size);
        addCipher("ChaCha20-Poly1305", "ChaCha20-Poly1305", Cipher.ENCRYPT_MODE, size);
    }

    static void addBigIntegers(int bits) {
        BigInteger a = new BigInteger(bits, RANDOM), b = new BigInteger(bits, RANDOM).setBit(0), exponent = BigInteger.valueOf(65537);

        add("BigInteger.multiply-" + bits, n -> { while (n-- > 0) escaped = a.multiply(b); return 0; });
        add("BigInteger.square-" + bits, n -> { while (n-- > 0) escaped = a.multiply(a); return 0; });
        add("BigInteger.shift-" + bits, n -> { while (n-- > 0) escaped = a.shiftLeft(13).shiftRight(7); return 0; });
        add("BigInteger.modPow-" + bits, n -> { while (n-- > 0) escaped = a.modPow(exponent, b); return 0; });
    }

    public static void main(String[] patterns) throws Throwable {
        addFloating();
        addIntegers();
        addObjects();
        for (int size : SIZES) {
            addArrays(size);
            addStrings(size);
            addCodes(size);
        }
        addCryptography(64);
        addCryptography(4096);
        addBigIntegers(128);
        addBigIntegers(2048);
        run(patterns);
    }
}
