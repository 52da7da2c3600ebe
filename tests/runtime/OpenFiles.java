// Holds more files open than the soft limit that it was started with.
import java.io.FileInputStream;
import java.util.ArrayList;

public class OpenFiles {
    public static void main(String[] args) throws Exception {
        var open = new ArrayList<FileInputStream>();
        while (open.size() < 500) open.add(new FileInputStream("/dev/null"));
        System.out.println(open.size());
    }
}
