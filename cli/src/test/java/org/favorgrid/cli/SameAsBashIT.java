package org.favorgrid.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.favorgrid.cli.rig.Lab;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The promise: a list of independent tasks leaves the files and the output that bash would. */
class SameAsBashIT {
    private static final String FILES = """
            mkdir run1 run2 data pkg out 'my folder' links empty olddir deep
            printf '#!/bin/sh\\nwc -c < params > result; echo ran\\n' > sim; chmod +x sim
            echo 1 > run1/params; echo 22 > run2/params
            for name in x y secret data/a data/b data/c olddir/f deep/f moved edited replaced; do seq 100 > $name; done
            chmod 600 secret replaced
            printf 'b\\na\\nb\\n' > words.txt; echo index > words.txt.idx; echo head > log.txt
            echo 'import helper, pkg.tool; print(helper.N + pkg.tool.N)' > main.py
            echo 'N = 1' > helper.py; echo 'N = 2' > pkg/tool.py; : > pkg/__init__.py
            for name in 'two words' "it's" 'say "hi"' ação 日本語 -dash '$HOME' '*star' 'a;b' $'tab\\there' $'new\\nline' $'latin\\xe9' 'back\\slash'; do
              echo "$name" > "my folder/$name"
            done
            ln -s words.txt alias.txt; ln -s ../words.txt links/sibling; ln -s nowhere links/dangling; ln -s . links/self
            ln -s run1 latest
            mkdir many; for n in $(seq 300); do echo $n > many/$n; done
            """;

    private static final String LINES = """
            # A comment, a blank line, and a line that goes on.

            echo one \\
              two
            cd run1 && ../sim
            (cd run2; ../sim)
            gzip x
            gzip -k y && gunzip -c y.gz | tail -1
            cd data && gzip a
            cd data && gzip b
            sort words.txt | uniq -c > out/counts 2> out/errors
            python3 main.py
            python3 main.py > out/python
            cat words.txt*
            yes | head -2
            cp -a 'my folder' "copy of it"
            wc -c my\\ folder/* > out/sizes
            cp -a links links2; cat links/sibling alias.txt
            ln -s words.txt made-link; mkdir -p made/empty
            echo first >> log.txt
            sleep 0.3; echo second >> log.txt
            echo third >> log.txt; echo new >> fresh.log
            cp secret out/secret; printf '#!/bin/sh\\n' > out/tool; chmod 750 out/tool
            echo over > replaced
            sed -i s/1/one/ edited
            mv moved out/moved
            rm -r olddir
            rm -r deep; echo file > deep
            mkdir made2 && echo in > made2/f
            cat many/* | sha256sum
            mkdir many2; for n in $(seq 200); do seq $n $((n * 30)) > many2/$n; done
            seq 300000
            seq 100000 > out/big; cp out/big out/big2
            cat; echo standard input was empty
            echo a; echo b > /dev/stdout; printf 'no newline'
            false; echo a failure that the line ignores
            nosuchtool 2> /dev/null || echo handled
            if false | cat; then echo as without pipefail; fi
            seq 1000 | tee >(gzip -n > out/teed.gz) | wc -l
            (sleep 0.2; echo late > out/late) &
            echo $$ > pid.$$; rm pid.$$; echo own shell
            printf '\\0\\1\\377'
            """;

    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void onThisMachine() throws IOException {
        compareWithBash(rig.machine("user"));
    }

    @Test
    void inCopiesOfTheFolder() throws IOException {
        compareWithBash(rig.machine("user").withoutNamespaces());
    }

    @Test
    void onAnotherLabsWorker() throws IOException {
        Lab alpha = rig.lab("alpha");
        alpha.worker("w1", 2);
        compareWithBash(alpha.inviteLab("beta").operator, "-i", "helper.py", "-i", "pkg");
    }

    @Test
    void inALocaleThatIsNotInstalled() throws IOException {
        Machine user = rig.machine("user")
                .with("LC_ALL", "")
                .with("LANG", "xx_XX.ISO-8859-1")
                .in(rig.root().resolve("pasta de ação"));
        user.write("coração.txt", "olá\n");

        Running run = user.run("cp coração.txt cópia.txt; echo \"$LANG/$LC_ALL\"", "--name", "ação")
                .succeeds();

        assertThat(user.read("cópia.txt")).isEqualTo("olá\n");
        assertThat(run.out()).isEqualTo("xx_XX.ISO-8859-1/\n");
        assertThat(run.err()).contains("Job ação is done");
    }

    @Test
    void theJobFoldersAbsolutePathMeansTheTasksOwnView() throws IOException {
        Machine local = rig.machine("user");
        Lab alpha = rig.lab("alpha");
        alpha.worker("w1", 1);
        Machine atHome = rig.machine("homebody");
        atHome.with("HOME", atHome.folder.toString());
        for (Machine user : List.of(local, alpha.operator, atHome)) {
            user.write("in", "a\n");

            user.run("cat %s/in > %1$s/good\ncat %1$s/in > %1$s/bad; false".formatted(user.folder))
                    .exits(1);

            assertThat(user.read("good")).isEqualTo("a\n");
            assertThat(user.file("bad")).doesNotExist();
        }
        for (Machine user : List.of(local, alpha.operator)) {
            assertThat(user.run("wc -l $PWD/in").succeeds().out()).isEqualTo("1 " + user.folder + "/in\n");
        }
    }

    private void compareWithBash(Machine user, String... options) throws IOException {
        Machine reference = rig.machine("reference");
        user.bash(FILES).succeeds();
        user.write("tasks.txt", LINES);
        reference.bash("cp -a " + user.folder + "/. .").succeeds();
        // Each line is a task of its own, so its cd must not reach the next.
        Running bash = reference
                .bash("bash <(sed 's/^cd .*/(&)/' tasks.txt; echo wait) | cat")
                .succeeds();

        Running favor = user.again(options).succeeds();

        assertThat(user.tree()).isEqualTo(reference.tree());
        assertThat(favor.outFile()).hasSameBinaryContentAs(bash.outFile());
    }
}
