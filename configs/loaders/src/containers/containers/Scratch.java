package containers;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** A temporary folder for a container, and the jars to put in it. */
record Scratch(Path folder) implements AutoCloseable {
    Scratch() throws IOException {
        this(Files.createTempDirectory("petri"));
    }

    /** A jar that lies beside this program's own. */
    static Path findJar(String name) throws URISyntaxException {
        return Path.of(Scratch.class.getProtectionDomain().getCodeSource().getLocation().toURI()).resolveSibling(name);
    }

    @Override
    public void close() throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
        }
    }
}
