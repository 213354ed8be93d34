package org.favorgrid.transport.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.Since;

/**
 * Encodes a record as its first release's components, in order and without tags, then the number of components that were
 * added {@link Since}, and each of those after its length. So a reader skips those that it does not know. Decoding calls the
 * record's constructor, which validates it.
 */
final class RecordSerializer extends Serializer<Object> {
    private final List<Method> accessors = new ArrayList<>();
    private final List<Serializer<Object>> serializers = new ArrayList<>();
    private final Constructor<?> constructor;

    /** How many components every release has. */
    private final int original;

    RecordSerializer(Class<?> type) {
        RecordComponent[] components = type.getRecordComponents();
        for (RecordComponent component : components) {
            accessors.add(component.getAccessor());
            serializers.add(Serializers.forComponent(component.getGenericType()));
        }
        original = (int) Arrays.stream(components)
                .takeWhile(component -> !component.isAnnotationPresent(Since.class))
                .count();
        for (int i = original; i < components.length; i++) {
            if (!components[i].isAnnotationPresent(Since.class) || components[i].getType() != Optional.class) {
                throw new IllegalStateException(components[i] + " of " + type + " must be an Optional with @Since");
            }
        }
        try {
            constructor = type.getDeclaredConstructor(
                    Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new));
        } catch (NoSuchMethodException e) {
            throw new LinkageError("every record has a canonical constructor", e);
        }
        // Otherwise each call looks up its caller, to check access.
        constructor.setAccessible(true);
        accessors.forEach(accessor -> accessor.setAccessible(true));
    }

    @Override
    public void write(Kryo kryo, Output out, Object value) {
        try {
            for (int i = 0; i < original; i++) {
                serializers.get(i).write(kryo, out, accessors.get(i).invoke(value));
            }
            out.writeVarInt(accessors.size() - original, true);
            for (int i = original; i < accessors.size(); i++) {
                var added = new Output(Codec.FIRST_BUFFER_BYTES, -1);
                serializers.get(i).write(kryo, added, accessors.get(i).invoke(value));
                Serializers.writeBytes(out, added.toBytes());
            }
        } catch (ReflectiveOperationException e) {
            throw new KryoException(e);
        }
    }

    @Override
    public Object read(Kryo kryo, Input in, Class<?> type) {
        Object[] components = new Object[serializers.size()];
        for (int i = 0; i < original; i++) {
            components[i] = serializers.get(i).read(kryo, in, Object.class);
        }
        Arrays.fill(components, original, components.length, Optional.empty());
        int sent = original + Serializers.readLength(in);
        for (int i = original; i < sent; i++) {
            int length = Serializers.readLength(in);
            int end = in.position() + length;
            if (i < components.length) {
                components[i] = serializers.get(i).read(kryo, in, Object.class);
                Require.that(in.position() == end, "a component has the wrong length");
            }
            in.setPosition(end);
        }
        try {
            return constructor.newInstance(components);
        } catch (InvocationTargetException e) {
            throw new KryoException(Objects.requireNonNullElse(e.getCause(), e).getMessage(), e);
        } catch (ReflectiveOperationException e) {
            throw new KryoException(e);
        }
    }
}
