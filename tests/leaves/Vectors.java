// Names each kind of work that leaves the upper halves of the AVX registers in use.
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.*;
import java.util.zip.*;
import javax.crypto.Cipher;
import javax.crypto.spec.SecretKeySpec;

public class Vectors {
    static native boolean canTell();
    static native boolean isDirty();
    static native void soil();
    static native boolean soilAndCallBack();

    interface Work { void run() throws Exception; }

    static final Set<String> dirty = new TreeSet<>();

    static void check(String name, Work work) throws Exception {
        for (int i = 0; i < (name.equals("collection") ? 3 : 300); i++) {
            work.run();
            if (isDirty()) dirty.add(name);
        }
    }

    public static void main(String[] args) throws Exception {
        System.load(args[0]);
        if (!canTell()) {
            System.out.println("cannot tell");
            return;
        }
        for (int size : new int[] {1, 100, 3000}) {
            byte[] bytes = new byte[size], copy = new byte[size];
            ByteBuffer direct = ByteBuffer.allocateDirect(size);
            String text = "a".repeat(size), wide = "\u76bf".repeat(size);
            BigInteger big = BigInteger.ONE.shiftLeft(size).subtract(BigInteger.TEN);
            for (Checksum sum : List.of(new CRC32(), new CRC32C(), new Adler32())) {
                String name = sum.getClass().getSimpleName();
                check(name, () -> sum.update(size));
                check(name, () -> sum.update(bytes));
                check(name, () -> sum.update(direct.clear()));
            }
            for (String name : List.of("SHA-1", "SHA-256")) {
                MessageDigest digest = MessageDigest.getInstance(name);
                check(name, () -> digest.update(bytes));
            }
            Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
            check("cipher", () -> {
                cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(new byte[16], "AES"));
                cipher.doFinal(bytes);
            });
            check("Base64", () -> Base64.getUrlDecoder().decode(Base64.getUrlEncoder().encode(bytes)));
            check("sort", () -> Arrays.sort(new java.util.Random(size).ints(size).toArray()));
            check("hashCode", () -> Arrays.hashCode(bytes));
            check("arraycopy", () -> System.arraycopy(bytes, 0, copy, 0, size));
            check("fill", () -> Arrays.fill(copy, (byte) 0));
            check("equals", () -> Arrays.equals(bytes, copy));
            check("indexOf", () -> text.indexOf('b'));
            check("indexOf", () -> wide.indexOf("b\u76bf"));
            check("coding", () -> text.getBytes(StandardCharsets.UTF_8));
            check("multiply", () -> big.multiply(big));
            check("math", () -> Math.pow(Math.sin(size), Math.exp(Math.log(Math.tan(1)))));
            check("math", () -> Math.fma(size, 0.1, 3));
        }
        check("collection", System::gc);
        check("native method", Vectors::soil);
        if (soilAndCallBack()) dirty.add("call from a native method");
        System.out.println(dirty);
    }
}
