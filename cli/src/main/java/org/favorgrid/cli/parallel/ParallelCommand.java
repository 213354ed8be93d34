package org.favorgrid.cli.parallel;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.favorgrid.cli.console.ShutdownHook;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.client.FavorClient;
import org.favorgrid.jobspec.parallel.ParallelCommandLine;
import org.favorgrid.jobspec.parallel.ParallelOption;
import org.favorgrid.store.ErrorText;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.UserEnvironment;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** {@code favor parallel}. Picocli only writes its help, since GNU parallel's rules for a command line are not picocli's. */
@Command(
        name = "parallel",
        sortOptions = false,
        customSynopsis = {
            "favor parallel [OPTIONS] [COMMAND] [::: VALUE...|:::: FILE...]...",
            "   or: ... | favor parallel [OPTIONS] [--pipe] [COMMAND]"
        },
        description = {
            "Take GNU parallel's command line, and run it on the grid, or in place if you have joined no lab.",
            "In the command, {}, {.}, {/}, {//} and {/.} stand for a value or a part of its path, {#} for the command's number and {%%} for its slot. {2} and {name} choose a source or a column.",
            "The exit status is the number of commands that failed, up to 101, or 255 for any other error."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  favor parallel gzip ::: *.csv",
            "  favor parallel -k ./sim {1} {2} ::: a b ::: 1 2 3",
            "  favor parallel --pipe --block 10M grep -c ERROR < big.log"
        })
public final class ParallelCommand implements Callable<Integer> {
    private final List<String> words = new ArrayList<>();

    @CommandLine.Spec
    @Nullable
    CommandSpec spec;

    public static CommandSpec command() {
        var command = new ParallelCommand();
        CommandSpec spec = CommandSpec.forAnnotatedObject(command).preprocessor((rest, self, option, info) -> {
            while (!rest.isEmpty()) {
                command.words.add(rest.pop());
            }
            return true;
        });
        for (ParallelOption option : ParallelOption.values()) {
            if (option != ParallelOption.HELP) {
                spec.addOption(OptionSpec.builder(usualNames(option))
                        .paramLabel(option.label)
                        .description(option.help)
                        .type(option.takesValue() ? String.class : Boolean.class)
                        .order(spec.options().size())
                        .build());
            }
        }
        return spec;
    }

    @Override
    public Integer call() throws InterruptedException {
        try {
            Map<String, String> variables = UserEnvironment.get();
            var line = new ParallelCommandLine(
                    exactWords(),
                    variables.getOrDefault("PARALLEL", ""),
                    Path.of("").toRealPath());
            if (line.has(ParallelOption.HELP)) {
                requireNonNull(spec).commandLine().usage(System.out);
                return 0;
            }
            var streams = new ParallelStreams(
                    System.in, new FileOutputStream(FileDescriptor.out), new FileOutputStream(FileDescriptor.err));
            var run = new ParallelRun(FavorClient.open(), line, variables, streams);
            ShutdownHook.onSignal(run::interrupt);
            return run.run();
        } catch (IOException | RuntimeException e) {
            Terminal.error(ErrorText.of(e));
            return ParallelRun.OTHER_ERROR;
        }
    }

    /** Java has replaced the bytes of a file's name that are not UTF-8, but the kernel still has them. */
    private List<String> exactWords() throws IOException {
        Path own = Path.of("/proc/self/cmdline");
        if (words.stream().noneMatch(word -> word.indexOf('\uFFFD') >= 0) || !Files.exists(own)) {
            return words;
        }
        List<String> all = List.of(Files.readString(own, ISO_8859_1).split("\0", -1));
        return all.subList(all.size() - 1 - words.size(), all.size() - 1).stream()
                .map(word -> FileNames.ofBytes(word.getBytes(ISO_8859_1)))
                .toList();
    }

    /** Its first short name and its first long one. */
    private static String[] usualNames(ParallelOption option) {
        String first = option.names().get(0);
        return option.names().stream()
                .filter(name -> name.equals(first) || name.startsWith("--"))
                .limit(first.startsWith("--") ? 1 : 2)
                .toArray(String[]::new);
    }
}
