// Prints what a program can learn of its machine and its folder, and how much learning it took.
import java.io.File;
import java.nio.file.*;
import java.security.SecureRandom;
import java.util.*;

public class Surroundings {
    public static void main(String[] args) throws Exception {
        System.out.println(new TreeMap<>(System.getProperties()));
        System.out.println(new TreeMap<>(System.getenv()));
        System.out.println(Locale.getDefault() + " " + new Date());
        System.out.println(Runtime.getRuntime().availableProcessors());
        System.out.println(new SecureRandom().nextLong() + " " + UUID.randomUUID());
        System.out.println(Set.of("a", "b", "c", "d", "e"));
        System.out.println(Surroundings.class.getResource("Surroundings.class"));
        System.out.println(Arrays.toString(new File("data").list()));
        System.out.println(Files.getLastModifiedTime(Path.of("data/a")));

        Path beside = Path.of("../beside").toAbsolutePath().normalize();
        System.out.println(beside + " holds " + Files.readString(beside));
        Path link = Files.createSymbolicLink(Path.of("link"), beside);
        System.out.println("the link is as written: " + Files.readSymbolicLink(link).equals(beside));
        Files.delete(link);
        Path temporary = Files.createTempFile("dish", null);
        System.out.println(temporary);
        Files.delete(temporary);
        System.out.println(System.nanoTime());
    }
}
