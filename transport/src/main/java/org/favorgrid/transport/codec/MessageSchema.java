package org.favorgrid.transport.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.protocol.Blob;

/**
 * Lists the records, enums and sealed types that messages are made of, in an order that depends only on their
 * declarations.
 */
final class MessageSchema {
    private final Set<Class<?>> types = new LinkedHashSet<>();

    MessageSchema(List<Class<?>> roots) {
        roots.forEach(this::visit);
    }

    List<Class<?>> types() {
        return List.copyOf(types);
    }

    /** Changes with any name, component, type or order that the encoding depends on. */
    String fingerprint() {
        String text = types.stream().map(MessageSchema::describe).collect(Collectors.joining("\n"));
        return Blob.of(text.getBytes(UTF_8)).digest();
    }

    private void visit(Type type) {
        if (type instanceof ParameterizedType generic) {
            Arrays.stream(generic.getActualTypeArguments()).forEach(this::visit);
        } else if (type instanceof Class<?> plain
                && (plain.isRecord() || plain.isEnum() || plain.isSealed())
                && types.add(plain)) {
            if (plain.isRecord()) {
                Arrays.stream(plain.getRecordComponents()).forEach(component -> visit(component.getGenericType()));
            } else if (!plain.isEnum()) {
                cases(plain).forEach(this::visit);
            }
        }
    }

    /** By name, since reflection promises no order. */
    private static List<Class<?>> cases(Class<?> sealed) {
        return Arrays.stream(sealed.getPermittedSubclasses())
                .sorted(Comparator.comparing(Class::getName))
                .toList();
    }

    private static String describe(Class<?> type) {
        Stream<String> parts;
        if (type.isRecord()) {
            parts = Arrays.stream(type.getRecordComponents())
                    .map(each -> each.getGenericType().getTypeName() + " " + each.getName());
        } else if (type.isEnum()) {
            parts = Arrays.stream(type.getEnumConstants()).map(each -> ((Enum<?>) each).name());
        } else {
            parts = cases(type).stream().map(Class::getName);
        }
        return type.getName() + parts.collect(Collectors.joining(", ", "(", ")"));
    }
}
