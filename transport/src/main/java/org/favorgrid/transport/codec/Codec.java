package org.favorgrid.transport.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.util.Pool;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.Gossip;
import org.favorgrid.protocol.Message;

/**
 * Turns messages into bytes and back, with Kryo. It handles the types that are reachable from its root types, and is
 * safe for any number of threads.
 */
public final class Codec {
    /** Everything that travels between processes. */
    public static final Codec WIRE = new Codec(List.of(LinkFrame.class, Message.class, Gossip.class));

    /** A record counts one level, and a sealed type one more. */
    static final int DEPTH = 32;

    private static final int IDLE_KRYOS = 16;
    static final int FIRST_BUFFER_BYTES = 256;

    private final MessageSchema schema;
    private final Map<Class<?>, Serializer<Object>> serializers = new LinkedHashMap<>();
    private final Pool<Kryo> kryos = new Pool<>(true, false, IDLE_KRYOS) {
        @Override
        protected Kryo create() {
            var kryo = new Kryo();
            kryo.setMaxDepth(DEPTH);
            serializers.forEach(kryo::register);
            return kryo;
        }
    };

    Codec(List<Class<?>> roots) {
        schema = new MessageSchema(roots);
        schema.types().forEach(type -> serializers.put(type, Serializers.forRegistered(type)));
    }

    List<String> describe() {
        return schema.describe();
    }

    public <T> byte[] encode(Class<T> type, T value) {
        Kryo kryo = kryos.obtain();
        var out = new Output(FIRST_BUFFER_BYTES, -1);
        kryo.writeObject(out, value, kryo.getSerializer(type));
        kryos.free(kryo);
        return out.toBytes();
    }

    /** Returns nothing for a value that is or holds a kind which only a later release has. */
    public <T> Optional<T> decodeIfKnown(Class<T> type, byte[] bytes) throws MalformedMessageException {
        try {
            return Optional.of(decode(type, bytes));
        } catch (MalformedMessageException e) {
            if (e.getCause() instanceof UnknownKindException) {
                return Optional.empty();
            }
            throw e;
        }
    }

    public <T> T decode(Class<T> type, byte[] bytes) throws MalformedMessageException {
        Kryo kryo = kryos.obtain();
        try {
            var in = new Input(bytes);
            T value = kryo.readObject(in, type);
            Require.that(in.position() == bytes.length, "bytes are left over");
            // Not after a failure, which may leave its depth count wrong.
            kryos.free(kryo);
            return value;
        } catch (RuntimeException e) {
            throw new MalformedMessageException(
                    "a malformed " + type.getSimpleName() + " arrived: " + e.getMessage(), e);
        }
    }
}
