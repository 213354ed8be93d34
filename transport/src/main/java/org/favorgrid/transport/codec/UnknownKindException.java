package org.favorgrid.transport.codec;

/** A value is a case of a sealed type, or a constant of an enum, that only a later release has. */
final class UnknownKindException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    UnknownKindException(Class<?> type) {
        super("not a kind of " + type.getSimpleName() + " that this release knows");
    }
}
