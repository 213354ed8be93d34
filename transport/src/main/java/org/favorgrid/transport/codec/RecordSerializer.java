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

/**
 * Encodes a record as its components, in order and without tags. Decoding calls its constructor, which validates them.
 */
final class RecordSerializer extends Serializer<Object> {
    private final List<Method> accessors = new ArrayList<>();
    private final List<Serializer<Object>> serializers = new ArrayList<>();
    private final Constructor<?> constructor;

    RecordSerializer(Class<?> type) {
        RecordComponent[] components = type.getRecordComponents();
        for (RecordComponent component : components) {
            accessors.add(component.getAccessor());
            serializers.add(Serializers.forComponent(component.getGenericType()));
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
            for (int i = 0; i < accessors.size(); i++) {
                serializers.get(i).write(kryo, out, accessors.get(i).invoke(value));
            }
        } catch (ReflectiveOperationException e) {
            throw new KryoException(e);
        }
    }

    @Override
    public Object read(Kryo kryo, Input in, Class<?> type) {
        Object[] components = new Object[serializers.size()];
        for (int i = 0; i < components.length; i++) {
            components[i] = serializers.get(i).read(kryo, in, Object.class);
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
