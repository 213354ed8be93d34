package org.favorgrid.cli.rig;

import java.io.IOException;
import java.util.List;

/** A network namespace that lasts as long as its test. It has loopback, and only the cables that the test lays. */
public final class Network {
    private final Machine admin;
    private final long pid;
    private int cables;

    public Network(Rig rig, String name) throws IOException {
        Machine outside = rig.machine("net-" + name);
        Running holder = outside.bash("exec unshare --net bash -c 'ip link set lo up; echo up >&2; exec sleep 1200'");
        holder.awaitErr("up");
        pid = holder.handle().pid();
        admin = outside.within(this);
    }

    public static boolean canBeMade(Rig rig) throws IOException {
        return rig.machine("net-check")
                        .bash(
                                "unshare --net bash -c 'ip link add name near type veth peer name far && nft add table nat'")
                        .exitStatus()
                == 0;
    }

    /** Runs a script here, which must succeed. */
    public Network run(String script) throws IOException {
        start("set -e\n" + script).succeeds();
        return this;
    }

    public Running start(String script) throws IOException {
        return admin.bash(script);
    }

    /**
     * Lays a cable to a network for which this one is the router. There it is the device {@code uplink}.
     *
     * @param subnet the first three numbers of its addresses. This end gets .1, and the other .2.
     */
    public void serve(Network client, String subnet) throws IOException {
        run("""
                ip link add %1$s type veth peer name uplink netns %2$d
                ip address add %3$s.1/24 dev %1$s
                ip link set %1$s up
                echo 1 >/proc/sys/net/ipv4/ip_forward
                """.formatted("down" + cables++, client.pid, subnet));
        client.run("""
                ip address add %1$s.2/24 dev uplink
                ip link set uplink up
                ip route add default via %1$s.1
                """.formatted(subnet));
    }

    /** Goes before a command that is to run here. */
    List<String> prefix() {
        return List.of("nsenter", "--net", "--target", Long.toString(pid));
    }
}
