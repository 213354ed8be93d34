import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.identity.Invitation;
import org.favorgrid.peer.lab.LabFolder;
import org.favorgrid.peer.lab.LabPeer;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.LabStatus;
import org.favorgrid.protocol.Role;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.FolderLock;

/**
 * For bench/grid: has real peers in this JVM join the grid of the running lab alpha, each invited by a random member. It
 * says when all of them hear all labs, and runs until it is killed. Every lab lends to all members.
 *
 * <p>java -cp cli/target/favor.jar bench/Peers.java FOLDER LABS FIRST-PORT
 */
public final class Peers {
    private static final List<LabFolder> FOLDERS = new CopyOnWriteArrayList<>();
    private static final List<LabPeer> PEERS = new CopyOnWriteArrayList<>();
    private static final List<FolderLock> LOCKS = new CopyOnWriteArrayList<>();

    public static void main(String[] arguments) throws Exception {
        Path root = Path.of(arguments[0]);
        int labs = Integer.parseInt(arguments[1]);
        int firstPort = Integer.parseInt(arguments[2]);
        FOLDERS.add(LabFolder.in(new FavorHome(root.resolve("alpha"))));
        long began = System.nanoTime();
        Duration compiling = processorTime();
        IntStream.range(1, labs).parallel().forEach(number -> join(root, number, firstPort + number));
        double joined = (System.nanoTime() - began) / 1e9;
        for (LabPeer peer : PEERS) {
            while (online(peer) < labs - 1) {
                Thread.sleep(200);
            }
        }
        System.out.printf(
                "%d labs: all had joined after %.1f s, and formed one grid after %.1f s, in %d s of processor time%n",
                labs, joined, (System.nanoTime() - began) / 1e9, processorTime().minus(compiling).toSeconds());
        Thread.sleep(Long.MAX_VALUE);
    }

    private static void join(Path root, int number, int port) {
        try (var inviter = new OperatorSession(FOLDERS.get(new Random(number).nextInt(FOLDERS.size())))) {
            String name = "lab" + number;
            Invitation invitation = inviter.actions.invite(Role.PEER, name, 1, Duration.ofHours(1));
            var home = new FavorHome(FileTrees.createPrivate(root.resolve(name)));
            LabFolder folder = LabFolder.in(home);
            var address = new Address("127.0.0.1", port);
            folder.create(name, address, address, Optional.empty(), Optional.of(invitation), "operator", home.userKey());
            Path settings = folder.settingsFile();
            Files.writeString(settings, Files.readString(settings).replace("#all_members", "all_members"));
            LOCKS.add(FolderLock.tryTake(folder.root()).orElseThrow());
            PEERS.add(LabPeer.start(folder));
            FOLDERS.add(folder);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static long online(LabPeer peer) throws IOException {
        return peer.ask(core -> core.status(EventLoop.now())).labs().stream()
                .filter(LabStatus.Lab::online)
                .count();
    }

    private static Duration processorTime() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }
}
