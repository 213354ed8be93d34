package org.favorgrid.transport.grid;

import java.io.DataInput;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import org.jgroups.Message;
import org.jgroups.MessageFactory;
import org.jgroups.ObjectMessage;
import org.jgroups.conf.ClassConfigurator;
import org.jgroups.util.Digest;
import org.jgroups.util.MutableDigest;
import org.jgroups.util.SeqnoList;
import org.jgroups.util.SizeStreamable;

/**
 * Keeps JGroups from deserializing Java objects or building classes by name, which it would do for any member before
 * we could look. Object messages cannot be dropped altogether: retransmission uses them.
 */
final class RestrictedMessageFactory extends MessageFactory {
    private RestrictedMessageFactory() {}

    /** Applies to the whole process, since JGroups keeps this table in a static field. */
    static void install() {
        creators[Message.OBJ_MSG] = Restricted::new;
    }

    private static final class Restricted extends ObjectMessage {
        private static final List<Supplier<SizeStreamable>> ALLOWED =
                List.of(SeqnoList::new, Digest::new, MutableDigest::new);

        @Override
        public void readPayload(DataInput in) throws IOException, ClassNotFoundException {
            if (in.readByte() == 0) {
                return;
            }
            short magic = in.readShort();
            SizeStreamable payload = ALLOWED.stream()
                    .map(Supplier::get)
                    .filter(blank -> ClassConfigurator.getMagicNumber(blank.getClass()) == magic)
                    .findFirst()
                    .orElseThrow(() -> new IOException("an object message of a kind that is not allowed"));
            payload.readFrom(in);
            obj = payload;
        }
    }
}
