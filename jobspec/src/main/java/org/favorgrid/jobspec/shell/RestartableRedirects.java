package org.favorgrid.jobspec.shell;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.favorgrid.jobspec.shell.ShellNode.AndOr;
import org.favorgrid.jobspec.shell.ShellNode.Background;
import org.favorgrid.jobspec.shell.ShellNode.Choice;
import org.favorgrid.jobspec.shell.ShellNode.Handled;
import org.favorgrid.jobspec.shell.ShellNode.Pipeline;
import org.favorgrid.jobspec.shell.ShellNode.Redirect;
import org.favorgrid.jobspec.shell.ShellNode.Redirected;
import org.favorgrid.jobspec.shell.ShellNode.Sequence;
import org.favorgrid.jobspec.shell.ShellNode.Simple;
import org.favorgrid.jobspec.shell.ShellNode.Subshell;

/**
 * Makes the redirections of a line safe for checkpoints. Such a line starts again after each checkpoint, when a
 * {@code >} would empty the file that holds its output so far. So the last command's {@code >} becomes {@code >>}, and
 * any other that could lose output is refused.
 */
final class RestartableRedirects {
    private static final Set<String> TRUNCATING = Set.of(">", ">|", "&>");

    /** No checkpoint falls in the middle of these. */
    private static final Set<String> INSTANT = Set.of("", ":", "echo", "printf", "true");

    private final String line;
    private final Predicate<String> isCheckpoint;
    private final List<Redirect> continued = new ArrayList<>();

    private RestartableRedirects(String line, Predicate<String> isCheckpoint) {
        this.line = line;
        this.isCheckpoint = isCheckpoint;
    }

    static String safe(String line, Predicate<String> isCheckpoint) {
        var redirects = new RestartableRedirects(line, isCheckpoint);
        redirects.visit(ShellParser.parse(line), true, false);
        var safe = new StringBuilder(line);
        redirects.continued.stream()
                .sorted(Comparator.comparingInt(Redirect::start).reversed())
                .forEach(each -> safe.replace(
                        each.start(),
                        each.start() + each.operator().length(),
                        each.operator().startsWith("&") ? "&>>" : ">>"));
        return safe.toString();
    }

    /** A loop's body is left alone: it empties its files in an undisturbed run too. */
    private void visit(ShellNode node, boolean last, boolean conditional) {
        if (node instanceof Sequence sequence) {
            for (int at = 0; at < sequence.items().size(); at++) {
                visit(sequence.items().get(at), last && at == sequence.items().size() - 1, conditional);
            }
        } else if (node instanceof AndOr list) {
            visit(list.first(), last && list.rest().isEmpty(), conditional);
            for (int at = 0; at < list.rest().size(); at++) {
                visit(
                        list.rest().get(at),
                        last && at == list.rest().size() - 1,
                        conditional || list.operators().get(at).equals("||"));
            }
        } else if (node instanceof Pipeline pipeline) {
            pipeline.stages().forEach(stage -> visit(stage, last, conditional));
        } else if (node instanceof Subshell subshell) {
            visit(subshell.body(), last, conditional);
        } else if (node instanceof Background background) {
            visit(background.body(), false, conditional);
        } else if (node instanceof Handled handled) {
            visit(handled.body(), false, conditional);
        } else if (node instanceof Choice choice) {
            choice.branches().forEach(branch -> visit(branch, last, true));
        } else if (node instanceof Redirected redirected) {
            redirected.redirects().forEach(redirect -> check(redirect, last, false));
            visit(redirected.body(), last, conditional);
        } else if (node instanceof Simple simple && !(conditional && INSTANT.contains(simple.name()))) {
            simple.redirects().forEach(redirect -> check(redirect, last, INSTANT.contains(simple.name())));
        }
    }

    private void check(Redirect redirect, boolean last, boolean instant) {
        String target = redirect.target().source();
        if (!TRUNCATING.contains(redirect.operator())
                || target.startsWith("/dev/")
                || target.startsWith(">(")
                || isCheckpoint.test(redirect.target().literal())) {
            return;
        }
        boolean appendedTo = Pattern.compile(">> *" + Pattern.quote(target) + "(?![\\w./-])")
                .matcher(line)
                .find();
        boolean writtenOnce = Pattern.compile(">\\|? *" + Pattern.quote(target) + "(?![\\w./-])")
                        .matcher(line)
                        .results()
                        .count()
                == 1;
        if (instant ? appendedTo : !last || !writtenOnce) {
            throw new ShellSyntaxException(
                    ("the line starts again after each checkpoint, and `> %s` would then empty that file. Write >> if its"
                                    + " output goes on from the checkpoint, or add --checkpoint %1$s if it is written anew each time.")
                            .formatted(target));
        }
        if (!instant) {
            continued.add(redirect);
        }
    }
}
