package org.favorgrid.cli.lab;

import java.io.IOException;
import java.util.concurrent.Callable;
import org.favorgrid.base.FavorException;
import org.favorgrid.cli.console.ShutdownHook;
import org.favorgrid.peer.lab.LabFolder;
import org.favorgrid.peer.lab.LabPeer;
import org.favorgrid.spool.service.SpoolService;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.FolderLock;
import org.favorgrid.web.PageServer;
import picocli.CommandLine.Command;

/** {@code favor peer}, which runs the peer, and the operator's commands below it. */
@Command(
        name = "peer",
        description = "Run this lab's peer in the foreground, or manage the lab.",
        subcommands = {
            InitCommand.class,
            InviteCommand.class,
            LoginCommand.class,
            PeerStatusCommand.class,
            JobsCommand.class,
            PeerJobCommands.Hold.class,
            PeerJobCommands.Release.class,
            PeerJobCommands.Priority.class,
            PeerJobCommands.Cancel.class,
            DeleteCommand.class,
            WorkersCommand.class,
            WorkerDutyCommand.Drain.class,
            WorkerDutyCommand.Disable.class,
            WorkerDutyCommand.Enable.class,
            MoveCommand.class,
            UsersCommand.class,
            LabsCommand.class,
            AcceptCommand.class,
            ContactCommand.class,
            RefuseCommand.class,
            HomeOnlyCommand.class,
            RemoveCommand.class,
            KeysCommand.class,
            RevokeCommand.class,
            ListInvitationsCommand.class,
            WithdrawCommand.class,
            UsageCommand.class,
            LedgerCommand.class,
            AuditCommand.class,
            ChangesCommand.class,
            BackupCommand.class,
            RestoreCommand.class,
            ConfirmCommand.class
        },
        footerHeading = "%nExample:%n",
        footer = {"  favor peer init alpha --listen peer.example.org:7400", "  favor peer"})
public final class PeerCommand implements Callable<Integer> {
    @Override
    @SuppressWarnings("try") // the lock, the spool and the pages are only held
    public Integer call() throws IOException {
        LabFolder folder = LabFolder.in(FavorHome.open());
        folder.requireLab();
        try (FolderLock lock = FolderLock.tryTake(folder.root())
                        .orElseThrow(() -> new FavorException(
                                "this lab's peer is already running. `favor peer status` shows it."));
                LabPeer peer = LabPeer.start(folder);
                SpoolService spool = SpoolService.start(folder, peer);
                PageServer pages = PageServer.start(folder, peer)) {
            ShutdownHook.await(peer.ended());
        }
        return 0;
    }
}
