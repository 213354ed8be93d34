package org.favorgrid.cli.lab;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.peer.backup.BackupFile;
import org.favorgrid.peer.backup.BackupWorkFolder;
import org.favorgrid.peer.backup.UnpackedBackup;
import org.favorgrid.peer.lab.LabFolder;
import org.favorgrid.peer.lab.PeerSettings;
import org.favorgrid.peer.lab.WebSettings;
import org.favorgrid.protocol.Address;
import org.favorgrid.spool.backup.SpoolArchiveReader;
import org.favorgrid.store.FavorHome;
import org.favorgrid.transport.link.Ports;
import org.favorgrid.web.history.MetricHistory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code favor peer restore}. */
@Command(
        name = "restore",
        sortOptions = false,
        description = {
            "Make this machine the peer of the lab in a backup. The old peer must not run again.",
            "The addresses stay as they were, unless you give others."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  favor peer restore alpha.zip --check",
            "  favor peer restore alpha.zip --listen new-peer.example.org:7400"
        })
public final class RestoreCommand implements Callable<Integer> {
    @Parameters(paramLabel = "FILE", description = "What `favor peer backup` wrote.")
    Path file = Path.of("");

    @Mixin
    AddressOptions addresses = new AddressOptions();

    @Option(
            names = "--keep-invitations",
            description =
                    "Let open invitations work on. Safe only if none has been used or withdrawn since the backup.")
    boolean keepInvitations;

    @Option(names = "--check", description = "Only read the whole backup, and say what it holds.")
    boolean check;

    @Override
    public Integer call() throws IOException {
        restore(FavorHome.open()).forEach(Terminal::say);
        return 0;
    }

    /** Returns what to tell the operator. */
    List<String> restore(FavorHome home) throws IOException {
        if (!check && Files.exists(LabFolder.in(home).root())) {
            throw new FavorException(
                    LabFolder.in(home).root()
                            + " exists, and a restore replaces nothing. Stop its peer and move it away, or set another FAVOR_HOME.");
        }
        try (var work = BackupWorkFolder.in(home)) {
            var backup = new UnpackedBackup(file, work.folder(), history -> new MetricHistory(history).close());
            String contents = backup.describe() + unpackJobs(backup.folder);
            if (check) {
                return List.of(contents, "It is whole. Nothing was changed.");
            }
            PeerSettings former = backup.folder.settings();
            backup.requirePeerGone();
            PeerSettings settings = readdress(backup.folder, former);
            List<String> news = new ArrayList<>(List.of(contents));
            int withdrawn = backup.takeOver(former.advertise(), keepInvitations);
            backup.land(home, settings.local());
            news.add("It is restored. A worker or user that has joined since then needs a new invitation.");
            if (withdrawn > 0) {
                news.add("Withdrew " + Texts.count(withdrawn, "open invitation") + ", which may have been used since.");
            }
            if (!settings.advertise().equals(former.advertise())) {
                news.add("Once the peer runs, each worker and user must run `favor follow " + settings.advertise()
                        + "`. Other labs follow by themselves.");
            }
            news.add("Next: run `favor peer confirm`, which lists the members. The peer does not start before that.");
            return news;
        }
    }

    /** Returns a sentence on the jobs, if the backup has them. */
    private static String unpackJobs(LabFolder folder) throws IOException {
        Path archive = folder.root().resolve(BackupFile.JOBS);
        if (!Files.exists(archive)) {
            return "";
        }
        try (InputStream in = Files.newInputStream(archive, StandardOpenOption.DELETE_ON_CLOSE)) {
            return " It has " + Texts.count(SpoolArchiveReader.unpack(in, folder.spool()), "submitted job") + ".";
        }
    }

    private PeerSettings readdress(LabFolder folder, PeerSettings former) throws IOException {
        Address listen = addresses.listen().orElse(former.listen());
        Optional<Address> web = former.web().map(WebSettings::listen);
        PeerSettings.readdress(
                folder.settingsFile(),
                listen,
                addresses.advertised().orElse(former.advertised()),
                addresses.web(
                        listen, web.equals(WebSettings.usual(former.listen())) ? WebSettings.usual(listen) : web));
        Ports.bind(listen.host(), listen.port(), 1).close();
        return folder.settings();
    }
}
