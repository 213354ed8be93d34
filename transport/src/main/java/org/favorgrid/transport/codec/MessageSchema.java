package org.favorgrid.transport.codec;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.protocol.Since;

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

    /** One line for each type, with every name, type and order that its encoding depends on. */
    List<String> describe() {
        return types.stream().map(MessageSchema::describe).sorted().toList();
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

    /** The records of a sealed type, by name, since reflection promises no order. */
    static List<Class<?>> cases(Class<?> sealed) {
        return Arrays.stream(sealed.getPermittedSubclasses())
                .flatMap(kind -> kind.isSealed() ? cases(kind).stream() : Stream.<Class<?>>of(kind))
                .distinct()
                .sorted(Comparator.comparing(Class::getName))
                .toList();
    }

    private static String describe(Class<?> type) {
        Stream<String> parts;
        if (type.isRecord()) {
            parts = Arrays.stream(type.getRecordComponents())
                    .map(each -> (each.isAnnotationPresent(Since.class) ? "since " : "")
                            + each.getGenericType().getTypeName() + " " + each.getName());
        } else if (type.isEnum()) {
            parts = Arrays.stream(type.getEnumConstants()).map(each -> ((Enum<?>) each).name());
        } else {
            parts = cases(type).stream().map(Class::getSimpleName);
        }
        String kind = type.isRecord() ? "record " : type.isEnum() ? "enum " : "sealed ";
        // Without packages, since moving a type changes nothing that travels.
        return (kind + type.getName() + ": " + parts.collect(Collectors.joining("; ")))
                .replaceAll("[a-z]+\\.", "")
                .strip();
    }
}
