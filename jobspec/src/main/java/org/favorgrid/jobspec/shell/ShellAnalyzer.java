package org.favorgrid.jobspec.shell;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.favorgrid.base.Glob;
import org.favorgrid.jobspec.shell.PathMention.Use;
import org.favorgrid.jobspec.shell.ShellNode.AndOr;
import org.favorgrid.jobspec.shell.ShellNode.Background;
import org.favorgrid.jobspec.shell.ShellNode.Choice;
import org.favorgrid.jobspec.shell.ShellNode.Definition;
import org.favorgrid.jobspec.shell.ShellNode.For;
import org.favorgrid.jobspec.shell.ShellNode.Handled;
import org.favorgrid.jobspec.shell.ShellNode.Loop;
import org.favorgrid.jobspec.shell.ShellNode.Operands;
import org.favorgrid.jobspec.shell.ShellNode.Pipeline;
import org.favorgrid.jobspec.shell.ShellNode.Redirected;
import org.favorgrid.jobspec.shell.ShellNode.Sequence;
import org.favorgrid.jobspec.shell.ShellNode.Simple;
import org.favorgrid.jobspec.shell.ShellNode.Subshell;

/**
 * Walks the syntax tree of a line to find the paths and variables that it uses. It goes in the order in which bash
 * would run the line, and takes every branch.
 */
final class ShellAnalyzer {
    /** After this much expansion, a loop is followed once, with an unknown value, and calls are not followed. */
    private static final int MAX_WORK = 2_000_000;
    /** For functions, eval and bash -c together. */
    private static final int MAX_CALL_DEPTH = 4;

    private final PathMentionCollector mentions = new PathMentionCollector();
    private final WordExpander expander = new WordExpander(this::substitute);
    private final SimpleCommandAnalyzer commands = new SimpleCommandAnalyzer(this, expander, mentions);
    private final Map<String, ShellNode> functions = new LinkedHashMap<>();
    private final Set<String> called = new HashSet<>();
    private final ShellVariables shell;
    private int callDepth;
    private int subshells;
    private boolean setsState;
    private boolean acts;
    private boolean evaluatesUnknown;
    private final Set<ShellAnalysis.Load> loads = new HashSet<>();
    private final Set<ShellAnalysis.Load> allLoads = new HashSet<>();
    private final Set<String> programs = new LinkedHashSet<>();
    private final Set<String> calls = new LinkedHashSet<>();

    ShellAnalyzer(Function<String, Optional<String>> variables) {
        shell = new ShellVariables(variables);
    }

    ShellAnalysis read(ShellNode setup, ShellNode line, String script) {
        walk(setup, shell);
        setsState = false;
        acts = false;
        loads.clear();
        evaluatesUnknown = false;
        programs.clear();
        commands.writesFile = false;
        walk(line, shell);
        var conduct = new ShellAnalysis.Conduct(
                setsState && !acts && !evaluatesUnknown && !commands.writesFile,
                copyOf(loads),
                copyOf(allLoads),
                commands.writesFile,
                copyOf(programs));
        // A function that no command names may still be run, by a trap or by xargs.
        for (var function : new LinkedHashMap<>(functions).entrySet()) {
            if (!called.contains(function.getKey())) {
                walk(function.getValue(), shell.fork());
            }
        }
        calls.removeAll(functions.keySet());
        return new ShellAnalysis(
                mentions.list(),
                Collections.unmodifiableSet(expander.variablesRead),
                Collections.unmodifiableSet(calls),
                conduct,
                script);
    }

    /** These sets nearly always have one element or none, which {@link Set#copyOf} would first put in another hash table. */
    private static <T> Set<T> copyOf(Set<T> set) {
        return set.isEmpty()
                ? Set.of()
                : set.size() == 1 ? Set.of(set.iterator().next()) : Set.copyOf(set);
    }

    /** Records whether a command sets shell state, and whether it does anything else. */
    void note(boolean commandSetsState, boolean commandActs) {
        setsState |= commandSetsState;
        acts |= commandActs;
    }

    /** Records a command that may change the environment. In a subshell that changes nothing for the line's own. */
    void noteLoad(String kind, List<String> arguments) {
        var load = new ShellAnalysis.Load(kind, List.copyOf(arguments));
        allLoads.add(load);
        if (subshells == 0) {
            loads.add(load);
        }
    }

    /** Records an eval whose text only running the line would tell. */
    void noteUnknownText() {
        evaluatesUnknown = true;
    }

    /** Records a command that is looked for on PATH, wherever it stands. */
    void noteCall(String name) {
        calls.add(name);
    }

    void noteProgram(String name) {
        programs.add(name);
    }

    /** Follows the function of that name, if there is one. */
    void call(String name, ShellVariables scope) {
        ShellNode body = functions.get(name);
        if (body != null && mayCall()) {
            called.add(name);
            enter(body, scope);
        }
    }

    void evaluate(String text, ShellVariables scope) {
        if (!mayCall()) {
            return;
        }
        ShellNode tree;
        try {
            tree = ShellParser.parse(text);
        } catch (ShellSyntaxException e) {
            // The text may be incomplete only because a part of it is unknown. Bash will judge it.
            return;
        }
        enter(tree, scope);
    }

    /** What the string of bash -c reads is not read by the line: it may come from a command such as env. */
    void runInNewShell(String text, ShellVariables scope) {
        boolean counted = expander.countsReads;
        expander.countsReads = false;
        subshells++;
        evaluate(text, scope);
        subshells--;
        expander.countsReads = counted;
    }

    private boolean mayCall() {
        return callDepth < MAX_CALL_DEPTH && hasTime();
    }

    private boolean hasTime() {
        return expander.work < MAX_WORK;
    }

    private void enter(ShellNode body, ShellVariables scope) {
        callDepth++;
        walk(body, scope);
        callDepth--;
    }

    /** A command that only supplies a value, as in {@code x=$(date)}, does not make the line a task. */
    private void substitute(ShellNode body, ShellVariables scope) {
        boolean acted = acts;
        walkInSubshell(body, scope);
        acts = acted;
    }

    private void walkInSubshell(ShellNode body, ShellVariables scope) {
        subshells++;
        walk(body, scope);
        subshells--;
    }

    private void walk(ShellNode node, ShellVariables scope) {
        expander.work++;
        if (node instanceof Simple simple) {
            commands.follow(simple, scope);
        } else if (node instanceof Pipeline pipeline) {
            pipeline.stages().forEach(stage -> walk(stage, pipeline.stages().size() == 1 ? scope : scope.fork()));
        } else if (node instanceof Sequence sequence) {
            sequence.items().forEach(item -> walk(item, scope));
        } else if (node instanceof AndOr list) {
            andOr(list, scope);
        } else if (node instanceof Handled handled) {
            walk(handled.body(), scope);
        } else if (node instanceof Subshell subshell) {
            // A line in parentheses is plainly meant to keep its state to itself.
            acts |= subshells == 0;
            walkInSubshell(subshell.body(), scope.fork());
        } else if (node instanceof Background background) {
            walk(background.body(), scope.fork());
        } else if (node instanceof Redirected redirected) {
            commands.redirect(redirected.redirects(), scope);
            walk(redirected.body(), scope);
        } else if (node instanceof Choice choice) {
            var branches = new ArrayList<ShellVariables>();
            for (ShellNode branch : choice.branches()) {
                ShellVariables fork = scope.fork();
                walk(branch, fork);
                branches.add(fork);
            }
            scope.merge(branches);
        } else if (node instanceof Loop loop) {
            repeat(loop.body(), scope);
        } else if (node instanceof For loop) {
            forEach(loop, scope);
        } else if (node instanceof Definition definition) {
            functions.put(definition.name(), definition.body());
            setsState = true;
        } else if (node instanceof Operands operands) {
            for (ShellWord word : operands.words()) {
                List<String> values = expander.values(word.parts(), scope);
                commands.mention(operands.paths() ? values : List.of(), Use.TESTED, scope);
            }
        }
    }

    /** Each run of {@code &&} is followed as a whole, and may also not happen. */
    private void andOr(AndOr list, ShellVariables scope) {
        List<String> start = scope.get("PWD");
        walk(list.first(), scope);
        int i = 0;
        while (i < list.rest().size()) {
            ShellVariables branch = scope.fork();
            // In "cd a || mkdir a", the right side runs only if the folder did not change.
            boolean failed =
                    i == 0 && list.operators().get(0).equals("||") && ShellNode.only(list.first()) instanceof Simple;
            if (failed) {
                branch.set("PWD", start);
            }
            do {
                walk(list.rest().get(i++), branch);
            } while (i < list.rest().size() && list.operators().get(i).equals("&&"));
            if (failed && branch.get("PWD").equals(start)) {
                branch.set("PWD", scope.get("PWD"));
            }
            scope.merge(List.of(scope.fork(), branch));
        }
    }

    private void forEach(For loop, ShellVariables scope) {
        var values = new ArrayList<String>();
        loop.items().forEach(item -> values.addAll(expander.fields(item, scope)));
        commands.mention(values, Use.WORD, scope);
        for (String value : values.isEmpty() ? ShellVariables.ANYTHING : values) {
            boolean last = !hasTime();
            scope.set(loop.variable(), last ? ShellVariables.ANYTHING : List.of(value));
            if (value.contains(ShellVariables.UNKNOWN) || Glob.isPattern(value)) {
                repeat(loop.body(), scope);
            } else {
                walk(loop.body(), scope);
            }
            if (last) {
                break;
            }
        }
    }

    /** A second pass sees the variables that the first one changed, such as a counter. */
    private void repeat(ShellNode body, ShellVariables scope) {
        List<String> start = scope.get("PWD");
        walk(body, scope);
        if (hasTime()) {
            ShellVariables again = scope.fork();
            again.set("PWD", start);
            walk(body, again);
        }
    }
}
