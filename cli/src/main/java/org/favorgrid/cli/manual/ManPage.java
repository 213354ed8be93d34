package org.favorgrid.cli.manual;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** One command's help as roff. Picocli's own generator writes AsciiDoc, which would bring Ruby into the build. */
record ManPage(CommandLine command) {
    private static final String ENVIRONMENT = """
            .SH ENVIRONMENT
            .TP
            .B FAVOR_HOME
            Where all state is kept. Default: ~/.local/state/favor.
            .TP
            .B JAVA_HOME
            The Java to run on, 17 or later. Default: the one in PATH. An archive that has its own Java uses that.
            .TP
            .B FAVOR_JAVA_OPTS
            More options for Java, such as \\-Xmx1g.
            """;

    String name() {
        return command.getCommandSpec().qualifiedName("-");
    }

    String roff() {
        CommandSpec spec = command.getCommandSpec();
        spec.usageMessage().synopsisHeading("");
        var page = new StringBuilder(".TH %s 1 \"\" FavorGrid \"FavorGrid Manual\"\n.nh\n.ad l\n"
                .formatted(name().toUpperCase(Locale.ROOT)));
        page.append(".SH NAME\n").append(escape(name() + " - " + summary()));
        page.append(".SH SYNOPSIS\n");
        spec.usageMessage().width(2000);
        new Help(spec, Help.defaultColorScheme(Help.Ansi.OFF))
                .synopsis(0)
                .lines()
                .forEach(line -> page.append(".PP\n").append(escape(line.strip().replaceFirst("^or: ", ""))));
        page.append(".SH DESCRIPTION\n");
        lines(spec.usageMessage().description())
                .forEach(line -> page.append(".PP\n").append(escape(line)));
        page.append(".SH OPTIONS\n");
        Stream.<ArgSpec>concat(spec.positionalParameters().stream(), spec.options().stream())
                .filter(argument -> !argument.hidden())
                .forEach(argument ->
                        page.append(item(label(argument), String.join(" ", lines(argument.description())))));
        List<ManPage> below = command.getSubcommands().values().stream()
                .filter(each -> !each.getCommandSpec().usageMessage().hidden())
                .map(ManPage::new)
                .toList();
        page.append(below.isEmpty() ? "" : ".SH COMMANDS\n");
        below.forEach(each -> page.append(item(each.name() + "(1)", each.summary())));
        page.append(".SH EXAMPLES\n");
        lines(spec.usageMessage().footer()).forEach(line -> page.append(".TP\n").append(escape(line.strip())));
        return page.append(
                        command.getParent() == null
                                ? ENVIRONMENT
                                : ".SH SEE ALSO\n" + escape(new ManPage(command.getParent()).name() + "(1)"))
                .toString();
    }

    private String summary() {
        return lines(command.getCommandSpec().usageMessage().description())
                .get(0)
                .split("(?<=\\.) ", 2)[0];
    }

    private static String label(ArgSpec argument) {
        return argument instanceof OptionSpec option
                ? String.join(", ", option.names()) + (option.arity().max() > 0 ? " " + option.paramLabel() : "")
                : argument.paramLabel();
    }

    private static String item(String label, String text) {
        return ".TP\n\\fB" + escape(label).strip() + "\\fR\n" + escape(text);
    }

    /** Picocli's texts are format strings. */
    private static List<String> lines(String[] texts) {
        return Arrays.stream(texts)
                .flatMap(text -> text.replace("%n", "\n").replace("%%", "%").lines())
                .filter(line -> !line.isBlank())
                .toList();
    }

    /** One line in which every character prints as it is typed. */
    private static String escape(String line) {
        return "\\&"
                + line.replace("\\", "\\e")
                        .replace("-", "\\-")
                        .replace("'", "\\(aq")
                        .replace("`", "\\(ga")
                        .replace("~", "\\(ti")
                        .replace("^", "\\(ha")
                + "\n";
    }
}
