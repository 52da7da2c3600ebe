import java.io.File;
import org.graalvm.visualvm.lib.jfluid.heap.*;

/** Prints what VisualVM's library finds in a dump of Known. */
public class ReadDump {
    public static void main(String[] arguments) throws Exception {
        Heap heap = HeapFactory.createHeap(new File(arguments[0]));
        Instance root = (Instance) heap.getJavaClassByName("Known").getValueOfStaticField("root");
        Instance left = (Instance) root.getValueOfField("left");
        ObjectArrayInstance array = (ObjectArrayInstance) left.getValueOfField("extra");
        Instance last = (Instance) array.getValues().get(1);

        System.out.println(heap.getJavaClassByName("Known$Node").getInstancesCount() + " nodes");
        System.out.println(root.getValueOfField("id") + " " + left.getValueOfField("id") + " " + last.getValueOfField("id"));
        System.out.println(array.getJavaClass().getName() + " " + last.getNearestGCRootPointer().equals(array));
        System.out.println(heap.getSystemProperties().getProperty("java.vm.name"));
        for (Object found : heap.getGCRoots())
            if (found instanceof ThreadObjectGCRoot thread && thread.getStackTrace() != null)
                for (StackTraceElement frame : thread.getStackTrace())
                    if (frame.getClassName().equals("Known")) System.out.println(frame.getMethodName());
    }
}
