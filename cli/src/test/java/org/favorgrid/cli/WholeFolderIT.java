package org.favorgrid.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.favorgrid.base.Texts;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Place;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.favorgrid.store.FileTrees;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Jobs whose scripts open their own files, against real bash, as a user who is not root. Each must give bash's files and output, at once
 * or after the remedy that its failure names.
 */
class WholeFolderIT {
    private static final Pattern OPTION =
            Pattern.compile("(?:add|Add|pass) ((?:-i|--append|--env) [\\w./-]*[\\w/.](?: -i [\\w./-]+)*)");
    private static final String WAIT = "just `wait`";

    /**
     * One job.
     *
     * @param files bash that makes the folder
     * @param remedy what every place must ask for, or nothing. Another lab may also ask for -i, and a worker for --env.
     */
    private record Case(String name, String files, String lines, String remedy) {
        Case(String name, String files, String lines) {
            this(name, files, lines, "");
        }
    }

    private static final List<Case> CASES = List.of(
            new Case(
                    "a script reads its settings if they are there",
                    "echo N=42 > conf.sh; echo 'N=1; [ -f conf.sh ] && . ./conf.sh; echo $N' > run.sh",
                    "sh run.sh"),
            new Case(
                    "a script globs a folder",
                    "mkdir data; touch data/a data/b; echo 'import glob; print(len(glob.glob(\"data/*\")))' > n.py",
                    "python3 n.py"),
            new Case(
                    "a script imports a module if it can",
                    "echo 'X = \"fast\"' > fast.py; printf 'try:\\n  from fast import X\\nexcept ImportError:\\n  X = \"slow\"\\nprint(X)\\n' > m.py",
                    "python3 m.py"),
            new Case(
                    "a Python project with a package, hidden settings and data that only its code names",
                    """
mkdir -p tools data out; echo 3 > .settings; echo 4 > data/a; echo 5 > data/b; touch tools/__init__.py
echo 'import glob; total = int(open(".settings").read()) * sum(int(open(f).read()) for f in glob.glob("data/*"))' > tools/calc.py
echo 'import sys; from tools.calc import total; print(total * int(sys.argv[1]))' > main.py
""",
                    "python3 -B main.py 1 > out/a\npython3 -B main.py 2 > out/b"),
            new Case(
                    "a virtualenv",
                    "python3 -m venv --without-pip venv",
                    "venv/bin/python -c 'import sys; print(sys.prefix)'"),
            new Case(
                    "R's hidden settings",
                    "echo 'options(a = 1)' > .Rprofile; echo B=2 > .Renviron; echo 'cat(getOption(\"a\"), Sys.getenv(\"B\"), \"\\\\n\")' > f.R",
                    "Rscript f.R"),
            new Case(
                    "ls and find",
                    "mkdir -p d/e; touch a .b d/c d/e/.f; ln -s a l",
                    "ls\nls -a\nfind . -type f | wc -l"),
            new Case(
                    "make",
                    "printf 'a.o: a.c a.h\\n\\tcat a.h a.c > a.o\\n' > Makefile; echo c > a.c; echo h > a.h",
                    "make a.o"),
            new Case(
                    "git",
                    "export GIT_{AUTHOR,COMMITTER}_{NAME=a,EMAIL=a@example.org,DATE='2020-01-01 00:00 +0000'}; git init -q; git commit -q --allow-empty -m one; rm -f .git/index",
                    "git describe --always"),
            new Case(
                    "files that a list names are removed",
                    "mkdir d; touch x d/y z; printf 'x\\nd/y\\n' > list.txt",
                    "xargs rm -f < list.txt"),
            new Case(
                    "scripts add to a log that exists",
                    "echo old > log.txt; echo 'echo done $1 >> log.txt' > log.sh",
                    "sleep 0.2; sh log.sh 1\nsh log.sh 2\nsh log.sh 3\nsh log.sh 4"),
            new Case(
                    "scripts make one log",
                    "echo 'echo done >> log.txt' > log.sh",
                    "sh log.sh\n".repeat(4),
                    "--append log.txt"),
            new Case("a target of >> is known only at run time", "", "echo ok >> log-$(date +%Y)\n".repeat(2)),
            new Case(
                    "a line merges what earlier ones write",
                    "mkdir out",
                    "echo 1 > out/1\necho 2 > out/2\ncat out/* > all",
                    WAIT),
            new Case(
                    "a script merges what earlier lines write",
                    "mkdir out; echo 'cat out/* > all 2>/dev/null; true' > merge.sh",
                    "sleep 0.3; echo 1 > out/1\necho 2 > out/2\nsh merge.sh",
                    WAIT),
            new Case(
                    "Python tasks leave their results beside their script",
                    "echo 'import sys, json; open(\"r\" + sys.argv[1], \"w\").write(json.dumps(1))' > sim.py",
                    "echo title > title\npython3 sim.py 1\npython3 sim.py 2\npython3 sim.py 3"),
            new Case(
                    "a line reads what a later one replaces",
                    "echo old > f; echo 'cat f' > show.sh",
                    "sleep 0.3; sh show.sh\necho new > f"),
            new Case(
                    "the folder is reached through the home folder",
                    "printf '#!/bin/sh\\necho ran > result\\n' > sim; chmod +x sim",
                    "cd ~/proj && ./sim"),
            new Case("a script reads an exported variable", "echo 'echo ${SIZE:-1}' > run.sh", "sh run.sh"),
            new Case(
                    "phases see each other's files",
                    "mkdir old; echo 1 > old/f; echo 'echo $1 >> log' > add.sh; echo 0 > log",
                    """
                    mv old new; printf '#!/bin/sh\\necho built\\n' > tool; chmod +x tool
                    sh add.sh a
                    echo b >> log
                    wait
                    ./tool; cat log new/f
                    wait
                    sort -r log > sorted; rm log; rm -r new; echo file > new
                    wait
                    echo c >> log; cat new sorted
                    """),
            new Case(
                    "one task appends to files, and then reads, patches and cuts them",
                    "for f in a b c d; do seq 3000 > $f; done",
                    """
echo 1 >> a; cksum a; echo 2 >> a; tail -3 a
echo 1 >> b; dd if=/dev/zero of=b bs=16k count=1 conv=notrunc status=none
exec 3>> c; echo 1 >&3; printf x | dd of=c bs=1 seek=13000 conv=notrunc status=none; echo 2 >&3
echo 1 >> d; truncate -s 13000 d; echo 2 >> d; [ d -nt tasks.txt ] || [ ! d -ot tasks.txt ]
"""),
            new Case(
                    "a line appends to a file that an earlier one removes",
                    "echo old > f; chmod 600 f",
                    "rm f\necho new >> f"),
            new Case(
                    "a script lists a name whose type an earlier line changes",
                    "touch a b; echo 'find . -type l' > links.sh",
                    "ln -sf a b\nsh links.sh",
                    WAIT),
            new Case(
                    "sizes, modes, times and links",
                    "mkdir d; echo 12345 > d/f; chmod 640 d/f; ln -s f d/l; touch -h -d 2001-02-03 d/* d",
                    "stat -c '%n %a %Y %F' d d/f d/l; wc -c d/f; readlink d/l"));

    @RegisterExtension
    final Rig rig = new Rig().unprivileged();

    @TestFactory
    Stream<DynamicTest> onThisMachine() throws IOException {
        return casesIn(Place.THIS_MACHINE);
    }

    @TestFactory
    Stream<DynamicTest> withoutNamespacesOrFuse() throws IOException {
        return casesIn(Place.WITHOUT_NAMESPACES);
    }

    @TestFactory
    Stream<DynamicTest> onTheOwnLabsWorker() throws IOException {
        return casesIn(Place.OWN_LAB);
    }

    @TestFactory
    Stream<DynamicTest> onAnotherLabsWorker() throws IOException {
        return casesIn(Place.OTHER_LAB);
    }

    private Stream<DynamicTest> casesIn(Place place) throws IOException {
        Machine home = place.user(rig).with("SIZE", "42");
        Machine user = home.in(home.file("proj"));
        return CASES.stream().map(each -> DynamicTest.dynamicTest(each.name(), () -> compare(place, user, each)));
    }

    private static void compare(Place place, Machine user, Case job) throws IOException {
        String setUp = "find . -mindepth 1 -delete; " + job.files() + "\n";
        String list = "printf '%s\\n' " + Texts.quoted(job.lines()) + " > tasks.txt\n";
        Running bash = user.bash(setUp + list + "bash tasks.txt").succeeds();
        Map<String, String> expected = user.tree();
        user.bash(setUp + list).succeeds();
        FileTrees.delete(user.job().root());

        List<String> options = new ArrayList<>();
        List<String> remedies = new ArrayList<>();
        Running favor = user.again();
        while (favor.exitStatus() != 0) {
            String remedy = remedyIn(favor.err());
            assertThat(remedies).as(favor.err()).doesNotContain(remedy).hasSizeLessThan(6);
            remedies.add(remedy);
            if (remedy.equals(WAIT)) {
                user.bash("sed -i '$i wait' tasks.txt").succeeds();
            } else {
                options.addAll(List.of(remedy.split(" ", -1)));
            }
            favor = user.again(options.toArray(String[]::new));
        }

        remedies.removeIf(remedy -> (place == Place.OTHER_LAB && remedy.startsWith("-i "))
                || (place.isGrid() && remedy.equals("--env SIZE")));
        assertThat(remedies).isEqualTo(job.remedy().isEmpty() ? List.of() : List.of(job.remedy()));
        Map<String, String> found = user.tree();
        Stream.of(expected, found).forEach(tree -> tree.remove("tasks.txt"));
        assertThat(found).as(favor.err()).isEqualTo(expected);
        // Without namespaces, the folder has another path.
        assertThat(favor.out().replaceAll("\\S*/tree(/\\S*/proj)", place == Place.WITHOUT_NAMESPACES ? "$1" : "$0"))
                .isEqualTo(bash.out());
    }

    private static String remedyIn(String errors) {
        Matcher option = OPTION.matcher(errors);
        if (errors.contains(WAIT)) {
            return WAIT;
        }
        assertThat(option.find()).as(errors).isTrue();
        return option.group(1).replaceFirst("(?<! )\\.$", "");
    }
}
