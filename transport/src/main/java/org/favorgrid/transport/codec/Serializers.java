package org.favorgrid.transport.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.favorgrid.base.Require;

/**
 * Builds a serializer from a declared type. Kryo's own let the bytes choose each element's class, or null; here they
 * choose only among the cases of a sealed type.
 */
final class Serializers {
    private Serializers() {}

    /** The serializer to register for a type of the schema. */
    static Serializer<Object> forRegistered(Class<?> type) {
        if (type.isRecord()) {
            return new RecordSerializer(type);
        }
        if (type.isEnum()) {
            List<Object> constants = List.of((Object[]) type.getEnumConstants());
            return scalar((out, value) -> out.writeVarInt(constants.indexOf(value), true), in -> {
                int index = in.readVarInt(true);
                if (index >= constants.size()) {
                    throw new UnknownKindException(type);
                }
                return constants.get(index);
            });
        }
        return sealed(type);
    }

    /** A case goes by the hash of its name, which stays the same when others are added. */
    private static Serializer<Object> sealed(Class<?> type) {
        Map<Integer, Class<?>> byTag = new HashMap<>();
        Map<Class<?>, Integer> tags = new HashMap<>();
        for (Class<?> kind : MessageSchema.cases(type)) {
            int tag = kind.getSimpleName().hashCode();
            tags.put(kind, tag);
            if (byTag.put(tag, kind) != null) {
                throw new IllegalStateException(kind + " needs another name, since its hash is taken");
            }
        }
        return of(
                (kryo, out, value) -> {
                    out.writeInt(Objects.requireNonNull(tags.get(value.getClass())));
                    kryo.writeObject(out, value);
                },
                (kryo, in) -> {
                    Class<?> kind = byTag.get(in.readInt());
                    if (kind == null) {
                        throw new UnknownKindException(type);
                    }
                    return kryo.readObject(in, kind);
                });
    }

    static Serializer<Object> forComponent(Type type) {
        if (type instanceof ParameterizedType generic) {
            return container(generic);
        }
        if (type instanceof Class<?> plain && (plain.isRecord() || plain.isEnum() || plain.isSealed())) {
            // Through Kryo, which counts the depth.
            return of(
                    (kryo, out, value) -> kryo.writeObject(out, value, kryo.getSerializer(plain)),
                    (kryo, in) -> kryo.readObject(in, plain));
        }
        return switch (type.getTypeName()) {
            case "boolean", "java.lang.Boolean" ->
                scalar((out, value) -> out.writeBoolean((Boolean) value), Serializers::readBoolean);
            case "int", "java.lang.Integer" ->
                scalar((out, value) -> out.writeVarInt((Integer) value, false), in -> in.readVarInt(false));
            case "long", "java.lang.Long" ->
                scalar((out, value) -> out.writeVarLong((Long) value, false), in -> in.readVarLong(false));
            case "double", "java.lang.Double" ->
                scalar((out, value) -> out.writeDouble((Double) value), Input::readDouble);
            case "java.lang.String" ->
                scalar(
                        (out, value) -> out.writeString(Objects.requireNonNull((String) value)),
                        in -> Objects.requireNonNull(in.readString(), "a string is null"));
            case "byte[]" ->
                scalar((out, value) -> writeBytes(out, (byte[]) value), in -> in.readBytes(readLength(in)));
            default -> throw cannotTravel(type);
        };
    }

    private static Serializer<Object> container(ParameterizedType type) {
        Type raw = type.getRawType();
        Serializer<Object> first = forComponent(type.getActualTypeArguments()[0]);
        if (raw.equals(Optional.class)) {
            return of(
                    (kryo, out, value) -> {
                        Optional<?> optional = (Optional<?>) value;
                        out.writeBoolean(optional.isPresent());
                        optional.ifPresent(content -> first.write(kryo, out, content));
                    },
                    (kryo, in) -> readBoolean(in) ? Optional.of(first.read(kryo, in, Object.class)) : Optional.empty());
        }
        if (raw.equals(List.class)) {
            return sequence(first, value -> (List<?>) value, List::copyOf);
        }
        // Linked sets and maps keep the sender's order, so that both sides iterate alike.
        if (raw.equals(Set.class)) {
            return sequence(
                    first, value -> (Set<?>) value, items -> Collections.unmodifiableSet(new LinkedHashSet<>(items)));
        }
        if (raw.equals(Map.class)) {
            Serializer<Object> entry = entry(first, forComponent(type.getActualTypeArguments()[1]));
            return sequence(entry, value -> ((Map<?, ?>) value).entrySet(), Serializers::toMap);
        }
        throw cannotTravel(type);
    }

    private static Serializer<Object> sequence(
            Serializer<Object> element,
            Function<Object, Collection<?>> toItems,
            Function<List<Object>, Object> fromItems) {
        return of(
                (kryo, out, value) -> {
                    Collection<?> items = toItems.apply(value);
                    out.writeVarInt(items.size(), true);
                    items.forEach(item -> element.write(kryo, out, item));
                },
                (kryo, in) -> {
                    // Grown as elements arrive, so that a claimed length allocates nothing.
                    var items = new ArrayList<>();
                    for (int left = readLength(in); left > 0; left--) {
                        items.add(element.read(kryo, in, Object.class));
                    }
                    return fromItems.apply(items);
                });
    }

    private static Serializer<Object> entry(Serializer<Object> keys, Serializer<Object> values) {
        return of(
                (kryo, out, value) -> {
                    keys.write(kryo, out, ((Map.Entry<?, ?>) value).getKey());
                    values.write(kryo, out, ((Map.Entry<?, ?>) value).getValue());
                },
                (kryo, in) -> Map.entry(keys.read(kryo, in, Object.class), values.read(kryo, in, Object.class)));
    }

    private static Map<Object, Object> toMap(List<Object> entries) {
        var map = new LinkedHashMap<>();
        for (Object each : entries) {
            var entry = (Map.Entry<?, ?>) each;
            map.put(entry.getKey(), entry.getValue());
        }
        return Collections.unmodifiableMap(map);
    }

    static void writeBytes(Output out, byte[] bytes) {
        out.writeVarInt(bytes.length, true);
        out.writeBytes(bytes);
    }

    static int readLength(Input in) {
        int length = in.readVarInt(true);
        Require.that(length >= 0 && length <= in.limit() - in.position(), "a length exceeds the bytes that are left");
        return length;
    }

    private static boolean readBoolean(Input in) {
        byte value = in.readByte();
        Require.that(value == 0 || value == 1, "not a boolean");
        return value == 1;
    }

    private static IllegalStateException cannotTravel(Type type) {
        return new IllegalStateException(type.getTypeName() + " has no serializer; add one to " + Serializers.class);
    }

    private static Serializer<Object> scalar(BiConsumer<Output, Object> writer, Function<Input, Object> reader) {
        return of((kryo, out, value) -> writer.accept(out, value), (kryo, in) -> reader.apply(in));
    }

    private static Serializer<Object> of(Writer writer, Reader reader) {
        return new Serializer<>() {
            @Override
            public void write(Kryo kryo, Output out, Object value) {
                writer.write(kryo, out, value);
            }

            @Override
            public Object read(Kryo kryo, Input in, Class<?> type) {
                return reader.read(kryo, in);
            }
        };
    }

    private interface Writer {
        void write(Kryo kryo, Output out, Object value);
    }

    private interface Reader {
        Object read(Kryo kryo, Input in);
    }
}
