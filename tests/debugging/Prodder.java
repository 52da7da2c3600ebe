import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.util.*;

/**
 * A debugger that stops any program wherever it happens to be, looks at it, and asks for a random
 * event. It changes nothing, so the program must give its usual output. Arguments: a port on
 * loopback, and a seed.
 */
public class Prodder {
    static final int FRAMES = 8;
    static final int PATIENCE_MILLIS = 5;

    static VirtualMachine vm;
    static Random random;
    static final Map<String, Integer> counts = new TreeMap<>();

    static <T> T pick(List<T> list) {
        return list.get(random.nextInt(list.size()));
    }

    static boolean extendsName(ReferenceType type, String name) {
        if (type instanceof ClassType klass) {
            return klass.name().equals(name)
                    || klass.allInterfaces().stream().anyMatch(each -> each.name().equals(name))
                    || extendsName(klass.superclass(), name);
        }
        return type != null;
    }

    /** A stale reference would lead to an object of some other class. */
    static void check(Value value, String typeName, StackFrame frame) {
        if (value instanceof ObjectReference object && !extendsName(object.referenceType(), typeName)) {
            throw new AssertionError(value + " is no " + typeName + " at " + frame.location());
        }
    }

    static void look(StackFrame frame) {
        Method method = frame.location().method();
        check(frame.thisObject(), method.declaringType().name(), frame);
        try {
            frame.getValues(frame.visibleVariables()).forEach((local, value) -> check(value, local.typeName(), frame));
        } catch (AbsentInformationException | NativeMethodException noNames) {
            return;
        }
        counts.merge("frames", 1, Integer::sum);
    }

    static List<StackFrame> look(ThreadReference thread) throws IncompatibleThreadStateException {
        List<StackFrame> frames = thread.frames(0, Math.min(thread.frameCount(), FRAMES));
        frames.forEach(Prodder::look);
        thread.ownedMonitors();
        return frames;
    }

    static EventRequest makeRequest(ThreadReference thread, Location place) {
        EventRequestManager requests = vm.eventRequestManager();
        List<Field> fields = place.declaringType().fields();
        int kind = random.nextInt(10);
        if (kind < 2 && !place.method().isNative()) {
            return requests.createBreakpointRequest(place);
        }
        if (kind < 4 && !fields.isEmpty()) {
            return kind == 2 ? requests.createAccessWatchpointRequest(pick(fields))
                    : requests.createModificationWatchpointRequest(pick(fields));
        }
        if (kind == 4) {
            return requests.createMethodExitRequest();
        }
        return requests.createStepRequest(thread, pick(List.of(StepRequest.STEP_MIN, StepRequest.STEP_LINE)),
                pick(List.of(StepRequest.STEP_INTO, StepRequest.STEP_OVER, StepRequest.STEP_OUT)));
    }

    /** Leaves the program suspended once, as it found it. */
    static void prod() throws Exception {
        List<ThreadReference> threads = vm.allThreads().stream().filter(ThreadReference::isSuspended).toList();
        List<ThreadReference> running =
                threads.stream().filter(each -> each.status() == ThreadReference.THREAD_STATUS_RUNNING).toList();
        ThreadReference thread = pick(running.isEmpty() || random.nextInt(4) == 0 ? threads : running);
        List<StackFrame> frames = look(thread);
        EventRequest request = frames.isEmpty() ? null : makeRequest(thread, pick(frames).location());
        if (request != null) {
            request.addCountFilter(1 + random.nextInt(3));
            request.enable();
        }
        vm.resume();
        EventSet events = vm.eventQueue().remove(PATIENCE_MILLIS);
        if (request != null) {
            vm.eventRequestManager().deleteEventRequest(request);
        }
        for (; events != null; events = vm.eventQueue().remove(1)) {
            for (Event event : events) {
                if (event instanceof LocatableEvent located) {
                    look(located.thread());
                    counts.merge(event.getClass().getInterfaces()[0].getSimpleName(), 1, Integer::sum);
                }
            }
            events.resume();
        }
        Thread.sleep(random.nextInt(PATIENCE_MILLIS));
        vm.suspend();
    }

    public static void main(String[] arguments) throws Exception {
        var connector = Bootstrap.virtualMachineManager().attachingConnectors().stream()
                .filter(each -> each.name().endsWith("SocketAttach")).findFirst().orElseThrow();
        var settings = connector.defaultArguments();
        settings.get("hostname").setValue("127.0.0.1");
        settings.get("port").setValue(arguments[0]);
        vm = connector.attach(settings);
        random = new Random(Long.parseLong(arguments[1]));
        vm.eventQueue().remove();
        try {
            for (;;) {
                try {
                    prod();
                } catch (ObjectCollectedException | IllegalThreadStateException | IncompatibleThreadStateException
                        | InvalidStackFrameException ended) {
                    // A thread has ended, or JDI has resumed it after an event of its own.
                    counts.merge(ended.getClass().getSimpleName(), 1, Integer::sum);
                    vm.resume();
                    vm.suspend();
                }
            }
        } catch (VMDisconnectedException ended) {
            System.out.println(counts);
        }
    }
}
