package org.favorgrid.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.cli.rig.Lab;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.BrokerInstruction;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Software;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.WorkerReport;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.SoftwareCodec;
import org.favorgrid.transport.link.Link;
import org.favorgrid.transport.link.LinkHandler;
import org.favorgrid.worker.machine.MachineFacts;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A user of lab beta, whose only worker comes late, borrows a worker of lab alpha that has none of their software. */
class SoftwareIT {
    /** Installs by hand what pip would, since that takes seconds, and has R install a package of one function. */
    private static final String INSTALL = """
            set -e
            mkdir -p ~/bin ~/project/mine ~/Rlib ~/greet/R
            python3 -m venv --without-pip ~/venv
            cd ~/venv/lib/python3*/site-packages
            mkdir fit-1.dist-info mine-1.dist-info
            echo 'answer = 42' > fit.py
            printf '%s,,\\n' fit.py fit-1.dist-info/RECORD > fit-1.dist-info/RECORD
            echo 'value = "edited"' > ~/project/mine/__init__.py
            echo ~/project > mine.pth
            echo '{"url": "file://'~/project'", "dir_info": {"editable": true}}' > mine-1.dist-info/direct_url.json
            printf '%s,,\\n' mine.pth mine-1.dist-info/{direct_url.json,RECORD} > mine-1.dist-info/RECORD
            echo 'export TOKEN=private' >> ~/venv/bin/activate
            printf '#!/bin/sh\\necho tool ran\\n' > ~/bin/tool; chmod +x ~/bin/tool
            cd ~/greet
            printf 'Package: greet\\nVersion: 1.0\\n' > DESCRIPTION
            echo 'export(hello)' > NAMESPACE
            echo 'hello <- function() cat("hello from R\\n")' > R/hello.R
            R CMD INSTALL --no-docs --no-test-load --no-byte-compile -l ~/Rlib .
            """;

    private static final String NEEDS_PRIVATE = "tool; python -c 'import mine; print(mine.value)'; printenv TOKEN";

    @RegisterExtension
    final Rig rig = new Rig();

    private Lab alpha;
    private Lab beta;
    private Machine user;
    private Path home;

    @Test
    void installedPackagesReachOtherLabsAndTheUsersOwnSoftwareOnlyWhenItIsNamed() throws Exception {
        alpha = rig.lab("alpha");
        beta = alpha.inviteLab("beta");
        home = Files.createDirectory(rig.root().resolve("home"));
        user = beta.operator.with("HOME", home.toString());
        Running installing = user.bash(INSTALL);
        Lab.Host theirs = alpha.worker("theirs", 2);
        installing.succeeds();
        user.with("VIRTUAL_ENV", home + "/venv")
                .with("PATH", "%s/venv/bin:%1$s/bin:/usr/bin:/bin".formatted(home))
                .with("R_LIBS_USER", home + "/Rlib")
                .with("TOKEN", "private");
        beta.awaitOnline("alpha");

        anotherLabRunsPythonAndRUnchanged();
        anotherLabsFailureShowsItsErrorAndWhatThatLabLacked();
        namedSoftwareReachesAnotherLab();
        Path data = Files.writeString(
                Files.createDirectory(rig.root().resolve("data")).resolve("ref"), "shared\n");
        assertThat(user.run("true\ncat " + data, "--software", "none").exits(2).err())
                .contains("tasks.txt:2: ", "Add -i " + data, "--only-inputs");
        assertThat(user.job().status().orElseThrow().attempts()).isZero();

        Running waiting = user.run(NEEDS_PRIVATE);
        user.awaitJob(status -> status.reason().contains("other labs get only with --software"));
        Lab.Host ours = beta.worker(rig.machine("ours"), "ours", 1, "--share", rig.root() + "/data");
        assertThat(waiting.succeeds().out()).isEqualTo("tool ran\nedited\nprivate\n");
        assertThat(waiting.err()).contains("1 in beta", "--software " + home + "/bin/tool");

        Running bare = user.run("cat " + data + "; ! python3 -c 'import fit' 2>/dev/null", "--software", "none");
        assertThat(bare.succeeds().out()).isEqualTo("shared\n");
        assertThat(bare.err()).doesNotContain("travels");

        ours.process.kill();
        theirs.process.kill();
        anotherLabCannotAskForWhatIsWithheld();
    }

    private void anotherLabRunsPythonAndRUnchanged() throws IOException {
        user.write("analysis.py", "import fit, os\nprint(fit.answer, os.environ['VIRTUAL_ENV'])\n");

        Running run =
                user.run("python analysis.py\nRscript -e 'greet::hello()'").succeeds();

        assertThat(run.out()).isEqualTo("42 " + home + "/venv\nhello from R\n");
        assertThat(run.err())
                .contains("Software that travels: ", home + "/Rlib", "For your own lab only: ", "2 in alpha");
        assertThat(user.job().software()).doesNotExist();
        assertThat(user.favor("status", "tasks", "--sent", "--csv").succeeds().out())
                .contains(",software," + home + "/venv,", ",variable,VIRTUAL_ENV,", ",file,analysis.py,")
                .doesNotContain(home + "/project");
    }

    /** The names are spelt so that the job's words do not keep it at home. */
    private void anotherLabsFailureShowsItsErrorAndWhatThatLabLacked() throws IOException {
        Running run = user.run("env | grep -q =priv || python -c '__import__(\"mi\" + \"ne\")'");

        assertThat(run.exits(1).err()).contains("No module named 'mine'", "--software " + home + "/project");
    }

    private void namedSoftwareReachesAnotherLab() throws IOException {
        Running run = user.run(
                NEEDS_PRIVATE,
                "--software",
                "../home/venv",
                "--software",
                home + "/project",
                "--software",
                home + "/bin/tool");

        assertThat(run.succeeds().out()).isEqualTo("tool ran\nedited\nprivate\n");
        assertThat(run.err()).contains("1 in alpha").doesNotContain("own lab");
    }

    /** The own lab's peer has the editable install's pack in its cache by now. */
    private void anotherLabCannotAskForWhatIsWithheld() throws Exception {
        var asker = new IdleWorker();
        rig.closeLater(alpha.enrolWorker("asker")).stayConnected(asker, failure -> {});
        user.run("python analysis.py", "--fresh");
        Message.ToWorker order = asker.configured.get(2, TimeUnit.MINUTES);
        Blobs.Source lender = blob -> asker.link.open(BlobRequest.input(order.job(), blob));
        Software given = SoftwareCodec.decode(Blobs.read(
                lender, ((BrokerInstruction.Configure) order.order()).setting().software()));
        byte[] own;
        try (Journal journal = Journal.watch(user.job())) {
            own = journal.software().find("").orElseThrow().forOwnLab().array();
        }
        List<Blob> withheld = new ArrayList<>(SoftwareCodec.decode(own).packs());
        withheld.removeAll(given.packs());

        assertThat(given.variables()).noneMatch(pair -> pair.startsWith("TOKEN="));
        assertThat(Blobs.read(lender, given.packs().get(0))).isNotEmpty();
        assertThat(withheld).isNotEmpty();
        withheld.add(Blob.of(own));
        for (Blob blob : withheld) {
            assertThatThrownBy(() -> Blobs.read(lender, blob)).isInstanceOf(IOException.class);
        }
    }

    /** Takes a job's settings, and runs nothing. */
    private static final class IdleWorker implements LinkHandler {
        final CompletableFuture<Message.ToWorker> configured = new CompletableFuture<>();
        volatile Link link;

        @Override
        public void opened(Link opened) {
            link = opened;
            WorkerCapacity capacity = WorkerCapacity.of(1);
            var condition = new Message.Condition(WorkerAvailability.OPEN, MachineFacts.fixed(capacity, true, true));
            link.send(List.of(
                    new Message.Hello(capacity, true, Long.MAX_VALUE, condition, List.of(), List.of(), List.of())));
        }

        @Override
        public void received(Link from, List<Message> messages) {
            for (Message message : messages) {
                if (message instanceof Message.CatchUp request) {
                    from.send(List.of(new Message.FromWorker(
                            request.job(), new WorkerId(from.remote().lab(), "asker"), new WorkerReport.CaughtUp())));
                } else if (message instanceof Message.ToWorker order
                        && order.order() instanceof BrokerInstruction.Configure) {
                    configured.complete(order);
                }
            }
        }

        @Override
        public void closed(Link closed, String reason) {}

        @Override
        public InputStream serve(Link from, BlobRequest request) {
            return InputStream.nullInputStream();
        }
    }
}
