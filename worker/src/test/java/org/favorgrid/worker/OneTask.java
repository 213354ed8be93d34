package org.favorgrid.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.favorgrid.base.FavorException;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.worker.sandbox.Sandbox;
import org.favorgrid.worker.slot.ResourceCaps;

/** A worker that runs one sealed task in a process of its own, for tests that must give it another PATH or network. */
public final class OneTask {
    private OneTask() {}

    /** Runs it after the words of the prefix, and returns all that it printed. */
    static String after(List<String> prefix, Path home, boolean network, String script) throws IOException {
        var builder = new ProcessBuilder(prefix.toArray(String[]::new)).redirectErrorStream(true);
        builder.command()
                .addAll(List.of(
                        System.getProperty("java.home") + "/bin/java",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-cp",
                        System.getProperty("java.class.path"),
                        OneTask.class.getName(),
                        home.toString(),
                        Boolean.toString(network),
                        script));
        return new String(builder.start().getInputStream().readAllBytes(), UTF_8);
    }

    public static void main(String[] arguments) throws IOException {
        Path home = Path.of(arguments[0]);
        boolean network = Boolean.parseBoolean(arguments[1]);
        try (var peer = new TestPeer(home, Sandbox.sealed(home, List.of(), network), ResourceCaps.NONE)) {
            AttemptResult result = peer.run(new TestPeer.Task(arguments[2]));
            System.out.print(peer.text(result.stdout()) + peer.text(result.stderr()) + result.cause());
        } catch (FavorException e) {
            System.out.print(e.getMessage());
        }
    }
}
