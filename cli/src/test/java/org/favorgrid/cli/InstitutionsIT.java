package org.favorgrid.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Network;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.favorgrid.protocol.Role;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Three labs on networks like those of real institutions. Alpha has one open port, 443. Beta is behind NAT with nothing
 * forwarded. So is gamma, at the same private address, and only its HTTP proxy may connect out, and only to port 443.
 */
class InstitutionsIT {
    private static final String OLD = "198.51.100.2:443";
    private static final String NEW = "198.51.100.77:443";

    /** Silently drops what comes in unasked, and takes one rule for what may go out. */
    private static final String GATEWAY = """
            nft -f - <<END
            table ip site {
              chain input { type filter hook input priority 0; iifname uplink ct state new drop; }
              chain forward { type filter hook forward priority 0; policy drop; ct state established,related accept; %s; }
              chain nat { type nat hook postrouting priority 100; oifname uplink masquerade; }
            }
            END
            """;

    /** Three proteins, and a database of a thousand that has them. */
    private static final String SEARCHES = """
            set -e
            mkdir db queries hits
            zcat "$(dpkg -L mmseqs2-examples | grep '/DB.fasta.gz$')" | awk '/^>/ && ++n > 1000 { exit } 1' >all.fa
            makeblastdb -dbtype prot -in all.fa -out db/proteins
            for n in 1 2 3; do
              awk -v wanted=$n '/^>/ { n++ } n == wanted' all.fa >queries/$n.fa
              echo "blastp -db db/proteins -query queries/$n.fa -outfmt 6 -out hits/$n.tsv"
            done >tasks.txt
            """;

    @RegisterExtension
    final Rig rig = new Rig();

    private record Site(String name, Machine operator, Network network) {}

    @Test
    void labsBehindNatAndAProxyRunBlastForEachOtherWhileTheirRelayIsKilledAndMoves() throws IOException {
        Machine reference = rig.machine("reference");
        assumeTrue(Network.canBeMade(rig), "network namespaces cannot be made here");
        assumeTrue(
                reference
                                .bash("dpkg -s ncbi-blast+ mmseqs2-examples tinyproxy-bin")
                                .exitStatus()
                        == 0,
                "BLAST, its sample data or tinyproxy is not installed");
        reference.bash(SEARCHES).succeeds();

        var internet = new Network(rig, "internet");
        Site alpha = site("alpha");
        Site beta = site("beta");
        Site gamma = site("gamma");
        internet.serve(alpha.network, "198.51.100");
        gateway(internet, "203.0.113", beta, "oifname uplink accept");
        startProxy(gateway(internet, "192.0.2", gamma, "drop"));
        gamma.operator.with("HTTPS_PROXY", "http://lab:s3cret@192.168.1.1:3128").with("NO_PROXY", "192.168.0.0/16");

        init(alpha, "--listen", "0.0.0.0:443", "--advertise", OLD, "--advertise", NEW);
        Running relay = startPeer(alpha);
        init(beta, "--listen", "0.0.0.0:7400", "--advertise", "203.0.113.2:7400", "--join", invite(alpha, Role.PEER));
        Running betasPeer = startPeer(beta);
        betasPeer.awaitErr("other labs reach this one through the relay alpha");
        // Gamma's inviter cannot be dialled either.
        init(gamma, "--listen", "192.168.1.2:7400", "--join", invite(beta, Role.PEER));
        Running gammasPeer = startPeer(gamma);
        gammasPeer.awaitErr("other labs reach this one through the relay alpha");
        relay.awaitErr("lab gamma connected");
        gammasPeer.awaitErr("lab beta connected");
        alpha.operator.favor("peer", "accept", "gamma").succeeds();
        gamma.operator.favor("peer", "accept", "alpha").succeeds();
        for (Site site : List.of(alpha, beta, gamma)) {
            startWorker(site);
            site.operator.bash("cp -a " + reference.folder + "/. .").succeeds();
        }
        reference.bash("bash tasks.txt").succeeds();
        assertThat(reference.read("hits/1.tsv")).isNotEmpty();

        // The pauses keep the jobs from ending before the relay does.
        String tasks = reference.read("tasks.txt").replace("blastp", "sleep 2; blastp");
        Map<Site, Site> lenders = Map.of(alpha, beta, beta, gamma, gamma, alpha);
        Map<Site, Running> jobs = new HashMap<>();
        for (Site site : lenders.keySet()) {
            jobs.put(
                    site,
                    site.operator.run(tasks, "-i", "db", "--require", "lab == \"" + lenders.get(site).name + "\""));
        }
        assertThat(beta.operator.awaitJob(job -> job.succeeded() > 0).succeeded())
                .isLessThan(3);
        relay.kill();
        alpha.network.run("""
                ip address flush dev uplink
                ip address add 198.51.100.77/24 dev uplink
                ip route add default via 198.51.100.1
                sed -i 's/^advertise = .*/advertise = "%s"/' %s/peer/peer.toml
                """.formatted(NEW, alpha.operator.home));
        startPeer(alpha);

        for (Site site : lenders.keySet()) {
            jobs.get(site).succeeds();
            assertThat(site.operator.job().status().orElseThrow().resultsByLab())
                    .isEqualTo(Map.of(lenders.get(site).name, 3L));
            site.operator.bash("diff -r hits " + reference.file("hits")).succeeds();
        }
        assertReachedThroughTheMovedRelay(gamma);
    }

    private static void assertReachedThroughTheMovedRelay(Site gamma) throws IOException {
        // The operator's shell need not know the peer's proxy.
        gamma.operator.with("HTTPS_PROXY", "");
        // One link serves two labs, so the jobs may end before both are back at the relay.
        Rig.eventually().untilAsserted(() -> {
            Running doctor = gamma.operator.favor("doctor");
            doctor.exitStatus();
            assertThat(doctor.out())
                    .contains("lab beta answers through the relay alpha at " + NEW + ", through the proxy");
        });
        assertThat(gamma.operator.favor("peer", "status").succeeds().out())
                .contains("through the relay alpha, since alpha could not dial 192.168.1.2:7400")
                .containsPattern("(?m)^alpha .*at " + NEW + ", through the proxy 192.168.1.1:3128")
                .containsPattern("(?m)^beta .*through the relay alpha")
                .doesNotContain("s3cret");
    }

    private Site site(String name) throws IOException {
        var network = new Network(rig, name);
        return new Site(name, rig.machine(name).within(network).withoutSlowProbes(), network);
    }

    private Network gateway(Network internet, String subnet, Site site, String outward) throws IOException {
        var gateway = new Network(rig, site.name + "-gateway");
        internet.serve(gateway, subnet);
        gateway.serve(site.network, "192.168.1");
        return gateway.run(GATEWAY.formatted(outward));
    }

    private void startProxy(Network gateway) throws IOException {
        Path settings = Files.writeString(rig.root().resolve("tinyproxy.conf"), """
                Listen 192.168.1.1
                Port 3128
                ConnectPort 443
                BasicAuth lab s3cret
                """);
        gateway.start("exec tinyproxy -d -c " + settings + " >&2").awaitErr("Accepting connections");
    }

    private static void init(Site site, String... options) throws IOException {
        site.operator
                .favor(Stream.concat(Stream.of("peer", "init", site.name, "--web", "off"), Stream.of(options))
                        .toArray(String[]::new))
                .succeeds();
    }

    private static Running startPeer(Site site) throws IOException {
        Running peer = site.operator.favor("peer");
        peer.awaitErr("is listening");
        return peer;
    }

    private static void startWorker(Site site) throws IOException {
        site.operator.favor("worker", "--join", invite(site, Role.WORKER), "--slots", "1", "--dedicated");
    }

    private static String invite(Site site, Role role) throws IOException {
        return site.operator
                .favor("peer", "invite", role.word(), "new")
                .succeeds()
                .out()
                .strip();
    }
}
