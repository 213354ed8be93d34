package org.favorgrid.jobspec.options;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.favorgrid.protocol.Blob;
import org.favorgrid.store.UserEnvironment;

/**
 * What tells two commands apart that have one identity. Options that only choose where, when or whether tasks run do not count.
 *
 * @param digest a hash of the command, of the options that shape its tasks, and of the user's variables that those mention
 * @param readsPipe its tasks or values come through a pipe, which the digest does not cover
 * @param isDecidedByName {@code --name} alone says which job it is
 */
public record CommandFingerprint(String digest, boolean readsPipe, boolean isDecidedByName) {
    private static final List<RunOption> SHAPE_TASKS = List.of(
            RunOption.NAME,
            RunOption.EACH,
            RunOption.TABLE,
            RunOption.COLUMNS,
            RunOption.SEED,
            RunOption.OUTPUTS,
            RunOption.ENV,
            RunOption.SETUP,
            RunOption.SHELL,
            RunOption.IMAGE,
            RunOption.ENGINE);
    private static final Pattern PIPE = Pattern.compile("(\\w*=@)?(-|/dev/.*)");
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{?([A-Za-z]\\w*+)");
    private static final int DIGEST_CHARS = 16;

    public static CommandFingerprint of(JobSource source) {
        JobOptions settings = source.settings();
        List<String> marks = new ArrayList<>(List.of(source.command()));
        SHAPE_TASKS.forEach(option -> settings.texts(option).forEach(text -> marks.add(option.key + " " + text)));
        Map<String, String> usersOwn = UserEnvironment.get();
        Stream.concat(
                        VARIABLE.matcher(String.join(" ", marks)).results().map(mention -> mention.group(1)),
                        settings.texts(RunOption.ENV).stream())
                .forEach(name -> marks.add(usersOwn.getOrDefault(name, "")));
        boolean hasFile = !source.identity().startsWith("-");
        return new CommandFingerprint(
                Blob.of(String.join("\0", marks).getBytes(UTF_8)).digest().substring(0, DIGEST_CHARS),
                source.identity().equals("-")
                        || source.identity().startsWith(JobSource.PARALLEL)
                        || Stream.of(RunOption.EACH, RunOption.TABLE)
                                .flatMap(option -> settings.texts(option).stream())
                                .anyMatch(PIPE.asMatchPredicate()),
                !hasFile && !settings.text(RunOption.NAME).isEmpty());
    }
}
