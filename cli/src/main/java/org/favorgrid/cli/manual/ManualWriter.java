package org.favorgrid.cli.manual;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.favorgrid.cli.Main;
import picocli.AutoComplete;
import picocli.CommandLine;

/** Writes the man pages and bash's completion below a {@code share} folder. */
public final class ManualWriter {
    private ManualWriter() {}

    public static void main(String[] arguments) throws IOException {
        Path share = Path.of(arguments[0]);
        CommandLine favor = Main.everyCommand();
        writePages(favor, Files.createDirectories(share.resolve("man/man1")));
        // It is sourced, not run.
        Files.writeString(
                Files.createDirectories(share.resolve("bash-completion/completions"))
                        .resolve("favor"),
                AutoComplete.bash("favor", favor).replaceFirst("#!.*\n", ""));
    }

    private static void writePages(CommandLine command, Path folder) throws IOException {
        var page = new ManPage(command);
        Files.writeString(folder.resolve(page.name() + ".1"), page.roff());
        for (CommandLine below : command.getSubcommands().values()) {
            writePages(below, folder);
        }
    }
}
