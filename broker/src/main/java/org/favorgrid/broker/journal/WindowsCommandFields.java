package org.favorgrid.broker.journal;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.WindowsCommand;

/** Turns a {@link WindowsCommand} into a list of texts and back, for the journal and for a submission. */
public final class WindowsCommandFields {
    private WindowsCommandFields() {}

    /** No command has no fields. */
    public static List<String> of(Optional<WindowsCommand> given) {
        List<String> out = new ArrayList<>();
        given.ifPresent(command -> {
            WindowsCommand.Streams streams = command.streams();
            out.addAll(List.of(command.commandLine(), command.workingFolder()));
            ColumnEncoding.put(out, command.environment(), List::of);
            out.addAll(List.of(
                    streams.input(), streams.output(), streams.error(), Integer.toString(command.successCode())));
            for (List<WindowsCommand.FileStep> steps : List.of(command.before(), command.after())) {
                ColumnEncoding.put(
                        out,
                        steps,
                        step -> List.of(
                                step.kind().name(), step.from(), step.to(), step.condition(), step.ifMissing()));
            }
        });
        return out;
    }

    /** Reads the rest of the fields. Bad ones are an IllegalArgumentException. */
    public static Optional<WindowsCommand> read(Iterator<String> in) {
        if (!in.hasNext()) {
            return Optional.empty();
        }
        Supplier<String> next = () -> {
            Require.that(in.hasNext(), "a command for Windows is cut short");
            return in.next();
        };
        Supplier<WindowsCommand.FileStep> step = () -> new WindowsCommand.FileStep(
                WindowsCommand.FileStep.Kind.valueOf(next.get()), next.get(), next.get(), next.get(), next.get());
        return Optional.of(new WindowsCommand(
                next.get(),
                next.get(),
                list(next, next),
                new WindowsCommand.Streams(next.get(), next.get(), next.get()),
                Integer.parseInt(next.get()),
                list(next, step),
                list(next, step)));
    }

    private static <T> List<T> list(Supplier<String> fields, Supplier<T> item) {
        List<T> items = new ArrayList<>();
        for (int left = Integer.parseInt(fields.get()); left > 0; left--) {
            items.add(item.get());
        }
        return items;
    }
}
