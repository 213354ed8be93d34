package org.favorgrid.transport.grid;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.BiConsumer;
import org.jgroups.Address;
import org.jgroups.BytesMessage;
import org.jgroups.Event;
import org.jgroups.Message;
import org.jgroups.PhysicalAddress;
import org.jgroups.protocols.TP;
import org.jgroups.stack.DiagnosticsHandler;
import org.jgroups.util.ByteArrayDataInputStream;
import org.jgroups.util.ByteArrayDataOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * The JGroups transport whose wire is the links between labs. It has no socket, thread or buffer of its own: a message
 * becomes one frame on the link to its destination, on the caller's thread. A link is ordered, reliable and
 * authenticated, so nothing above has to retransmit or to trust an address in a message.
 */
final class LinkTransport extends TP {
    /** What JGroups writes before the payload of a message without addresses or headers. */
    private static final int PREFIX_BYTES = Byte.BYTES + 2 * Short.BYTES + Integer.BYTES;

    private final BiConsumer<Address, byte[]> wire;

    LinkTransport(BiConsumer<Address, byte[]> wire) {
        this.wire = wire;
    }

    /**
     * Passes a frame up the stack. JGroups allocates whatever length a frame states, and builds any header that it
     * names, so it is given only frames that hold nothing but a payload of the length that they really have. Any other
     * gives an {@link IllegalArgumentException}.
     */
    void receive(Address sender, byte[] frame) {
        ByteBuffer prefix = ByteBuffer.wrap(frame);
        if (frame.length < PREFIX_BYTES
                || prefix.get() != 0
                || prefix.getShort() != 0
                || prefix.getShort() != 0
                || prefix.getInt() != prefix.remaining()) {
            throw new IllegalArgumentException("a frame of the grid is not a plain message");
        }
        var message = new BytesMessage();
        try {
            message.readFrom(new ByteArrayDataInputStream(frame));
        } catch (IOException | ClassNotFoundException e) {
            throw new AssertionError("its layout has been checked", e);
        }
        up_prot.up(message.setSrc(sender));
    }

    @Override
    public @Nullable Object down(Message message) {
        var frame = new ByteArrayDataOutputStream(PREFIX_BYTES + message.getLength());
        try {
            new BytesMessage(null, message.getArray(), message.getOffset(), message.getLength()).writeTo(frame);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        wire.accept(message.getDest(), Arrays.copyOf(frame.buffer(), frame.position()));
        return null;
    }

    /** There are no views or physical addresses to keep track of. */
    @Override
    public @Nullable Object down(Event event) {
        return null;
    }

    /** The inherited steps would make a timer, a bundler and a diagnostics socket, none of which has any work here. */
    @Override
    public void init() {
        diag_handler = new DiagnosticsHandler(log, socket_factory, thread_factory).setEnabled(false);
    }

    @Override
    public void start() {}

    @Override
    public void stop() {}

    @Override
    public void destroy() {}

    @Override
    public boolean supportsMulticasting() {
        return false;
    }

    @Override
    protected @Nullable PhysicalAddress getPhysicalAddress() {
        return null;
    }

    @Override
    public void sendUnicast(PhysicalAddress destination, byte[] data, int offset, int length) {
        throw new UnsupportedOperationException("a lab has no physical address");
    }
}
