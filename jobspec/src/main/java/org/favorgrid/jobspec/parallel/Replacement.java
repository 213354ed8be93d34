package org.favorgrid.jobspec.parallel;

import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;

/**
 * One of GNU parallel's replacement strings, such as <code>{}</code> or <code>{2/.}</code>.
 *
 * @param position which value, counted from 1 or from -1 at the end; or zero for each of them
 */
record Replacement(int position, Form form) {
    /** What it takes of a value, or what else it stands for. */
    enum Form {
        WHOLE(""),
        NO_EXTENSION("."),
        NAME("/"),
        FOLDER("//"),
        STEM("/."),
        SEQUENCE("#"),
        SLOT("%");

        /** What stands before the closing brace. */
        final String mark;

        Form(String mark) {
            this.mark = mark;
        }
    }

    /** Whether it stands for each of a command's values in turn. */
    boolean isForEach() {
        return position == 0 && form != Form.SEQUENCE && form != Form.SLOT;
    }

    /** The value at its position. As in GNU parallel, a position before the first goes round once more. */
    Optional<String> pick(List<String> values) {
        int at = position > 0 ? position - 1 : values.size() + position;
        at += at < 0 ? values.size() : 0;
        return at >= 0 && at < values.size() ? Optional.of(values.get(at)) : Optional.empty();
    }

    String apply(String value) {
        return switch (form) {
            case NO_EXTENSION -> withoutExtension(value);
            case NAME -> name(value);
            case FOLDER -> folder(value);
            case STEM -> withoutExtension(name(value));
            default -> value;
        };
    }

    private static String withoutExtension(String path) {
        int dot = path.lastIndexOf('.');
        return dot > path.lastIndexOf('/') ? path.substring(0, dot) : path;
    }

    private static String name(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    /** As dirname(1). */
    private static String folder(String path) {
        String bare = StringUtils.stripEnd(path, "/");
        String folder = StringUtils.stripEnd(bare.substring(0, bare.lastIndexOf('/') + 1), "/");
        return !folder.isEmpty() ? folder : path.startsWith("/") ? "/" : ".";
    }
}
