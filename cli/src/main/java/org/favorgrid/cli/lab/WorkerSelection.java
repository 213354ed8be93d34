package org.favorgrid.cli.lab;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Spelling;
import org.favorgrid.base.Texts;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.peer.lab.WorkerDirectory;
import org.favorgrid.protocol.LabStatus;
import org.favorgrid.protocol.expr.Expression;
import picocli.CommandLine.Option;

/** Which workers an operator's command is about. */
final class WorkerSelection {
    @Option(
            names = "--where",
            paramLabel = "EXPR",
            description = "The workers of which this is true, such as 'pool == \"lab3\" && memory < 8192'.")
    String where = "";

    /** With neither names nor --where, all of them. */
    List<LabStatus.Worker> of(WorkerDirectory directory, List<String> names) {
        List<String> known =
                directory.workers().stream().map(LabStatus.Worker::name).toList();
        for (String name : names) {
            if (!known.contains(name)) {
                throw new FavorException(Texts.sentence("no worker is called " + name + Spelling.hint(name, known))
                        + " `favor peer workers` lists them.");
            }
        }
        return (where.isEmpty() ? directory.workers() : matching(directory))
                .stream()
                        .filter(worker -> names.isEmpty() || names.contains(worker.name()))
                        .toList();
    }

    /** Selects workers for a change. An empty selection is refused, so that an omission never changes them all. */
    List<String> toChange(WorkerDirectory directory, List<String> names) {
        if (names.isEmpty() && where.isEmpty()) {
            throw new FavorException(
                    "name the workers, or choose them with --where EXPR. For all of them, use --where true.");
        }
        List<String> chosen =
                of(directory, names).stream().map(LabStatus.Worker::name).toList();
        if (chosen.isEmpty()) {
            throw new FavorException(
                    "no worker matches, so nothing was changed. A worker that is offline has no attributes but its name and state.");
        }
        return chosen;
    }

    private List<LabStatus.Worker> matching(WorkerDirectory directory) {
        Expression condition;
        try {
            condition = Expression.parse(where);
        } catch (IllegalArgumentException e) {
            throw new FavorException("--where: " + Texts.sentence(String.valueOf(e.getMessage())), e);
        }
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        directory
                .workers()
                .forEach(worker -> names.addAll(directory.attributes(worker).names()));
        condition.attributes().stream()
                .filter(name -> !names.contains(name))
                .forEach(name -> Terminal.say(
                        Texts.sentence("Note: no worker has attribute `" + name + "`" + Spelling.hint(name, names))));
        return directory.where(condition);
    }
}
