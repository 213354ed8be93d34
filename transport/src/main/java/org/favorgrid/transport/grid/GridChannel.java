package org.favorgrid.transport.grid;

import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import org.favorgrid.base.Require;
import org.favorgrid.identity.LabChain;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.Gossip;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.transport.codec.Codec;
import org.favorgrid.transport.codec.MalformedMessageException;
import org.favorgrid.transport.link.Link;
import org.jgroups.BytesMessage;
import org.jgroups.JChannel;
import org.jgroups.Receiver;
import org.jgroups.util.UUID;

/**
 * The JGroups channel on which a peer gossips with the labs that it has links to. It has no view of the whole grid, and
 * no port or thread. All calls must come from one thread, which is also the one that calls the listener.
 */
public final class GridChannel implements AutoCloseable {
    /** Room for the largest gossip. */
    public static final int MAX_FRAME_BYTES = 128 * 1024;

    private final Map<UUID, Link> links = new HashMap<>();
    private final LinkTransport transport = new LinkTransport(this::write);
    private final JChannel channel;

    public GridChannel(LabChain lab, BiConsumer<LabId, Gossip> listener) {
        this(lab, listener, System::nanoTime);
    }

    GridChannel(LabChain lab, BiConsumer<LabId, Gossip> listener, LongSupplier nanoClock) {
        try {
            channel = new JChannel(transport, new SenderRateLimit(nanoClock))
                    .name(lab.name())
                    .addAddressGenerator(() -> address(lab.id()))
                    .setReceiver(new Receiver() {
                        @Override
                        public void receive(org.jgroups.Message message) {
                            listener.accept(lab((UUID) message.getSrc()), decode(message));
                        }
                    })
                    .connect("favorgrid-" + lab.founder());
        } catch (Exception e) {
            throw new IllegalStateException("JGroups cannot start", e);
        }
    }

    /** Makes this the link on which its lab is reached. */
    public void opened(Link link) {
        links.put(address(link.remote().lab()), link);
    }

    public void closed(Link link) {
        links.remove(address(link.remote().lab()), link);
    }

    /** Never blocks. Gossip for a lab that has no link is dropped. */
    public void send(LabId lab, Gossip gossip) {
        channel.down(new BytesMessage(address(lab), Codec.WIRE.encode(Gossip.class, gossip)));
    }

    /** Takes in a frame. Returns the reason to close its link, if the frame is malformed or over a limit. */
    public Optional<String> received(Link link, Message.GridFrame frame) {
        try {
            Require.that(frame.bytes().array().length <= MAX_FRAME_BYTES, "a frame of the grid is too long");
            transport.receive(address(link.remote().lab()), frame.bytes().array());
            return Optional.empty();
        } catch (IllegalArgumentException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        }
    }

    @Override
    public void close() {
        channel.close();
    }

    private void write(org.jgroups.Address destination, byte[] frame) {
        Link link = links.get((UUID) destination);
        if (link != null) {
            link.send(List.of(new Message.GridFrame(new Bytes(frame))));
        }
    }

    private static Gossip decode(org.jgroups.Message message) {
        try {
            return Codec.WIRE.decode(Gossip.class, message.getLength() == 0 ? new byte[0] : message.getArray());
        } catch (MalformedMessageException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    /** A lab's id is its JGroups address. */
    private static UUID address(LabId lab) {
        return new UUID(
                HexFormat.fromHexDigitsToLong(lab.hex(), 0, 16), HexFormat.fromHexDigitsToLong(lab.hex(), 16, 32));
    }

    private static LabId lab(UUID address) {
        return new LabId(HexFormat.of().toHexDigits(address.getMostSignificantBits())
                + HexFormat.of().toHexDigits(address.getLeastSignificantBits()));
    }
}
