package jdk.internal.misc;

import java.io.FileInputStream;
import java.io.IOException;

/** Replaces a class that runs before java.base is defined, and loses a race for its own name. */
public class OSEnvironment {
    public static void initialize() throws IOException {
        byte[] file = new FileInputStream(System.getProperty("file")).readAllBytes();
        try {
            Unsafe.getUnsafe().defineClass(null, file, 0, file.length, null, null);
        } catch (LinkageError duplicate) {
            System.out.println("lost");
        }
        System.gc();
    }
}
