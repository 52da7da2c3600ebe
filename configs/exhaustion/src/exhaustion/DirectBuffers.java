package exhaustion;

import java.nio.ByteBuffer;

/** Keeps buffers whose bytes lie outside the heap. */
public class DirectBuffers {
    public static void main(String[] arguments) throws Exception {
        Exhaust.keepMaking("buffers", Integer.MAX_VALUE, () -> ByteBuffer.allocateDirect(1 << 20));
    }
}
