package org.favorgrid.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Map;
import java.util.stream.Stream;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Place;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.favorgrid.protocol.JobPaths;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Inputs and outputs beyond the job folder, as a user who is not root. */
class OutsideDataIT {
    @RegisterExtension
    final Rig rig = new Rig().unprivileged();

    private Machine user;
    private Machine disk;

    /** The disk is apart from the user's home, and reached through a link, as a site's /data often is. */
    private void setUp(Place place) throws IOException {
        Machine home = place.user(rig);
        user = home.in(home.file("proj"));
        disk = rig.machine("disk");
        disk.write("real/ref/genome.fa", "ACGT\n");
        disk.write("real/ref/unused", "x".repeat(1 << 20));
        disk.write("real/reads/1.fq", "one\n");
        disk.write("real/reads/2.fq", "two\n");
        disk.write("real/reads/private", "secret\n");
        disk.write("real/out/1.bam", "old\n");
        disk.bash("ln -s real data; ln -s genome.fa real/ref/latest.fa").succeeds();
    }

    private Running sweep(String... options) throws IOException {
        return user.favor(Stream.concat(
                        Stream.of(
                                "run",
                                "--name",
                                "align",
                                "--each",
                                "n=1,2",
                                "--retries",
                                "0",
                                "-i",
                                at("ref"),
                                "-i",
                                at("reads/{n}.fq"),
                                "-o",
                                at("out/{n}.bam"),
                                "-o",
                                at("out/new/{n}/log")),
                        Stream.concat(Stream.of(options), Stream.of("--", "bash", "job.sh", "{n}")))
                .toArray(String[]::new));
    }

    private String at(String path) {
        return disk.folder + "/data/" + path;
    }

    private void script(String text) throws IOException {
        user.write("job.sh", "set -e; D=" + disk.folder + "/data\n" + text + "\n");
    }

    @ParameterizedTest
    @EnumSource(names = {"THIS_MACHINE", "OWN_LAB_WITHOUT_FUSE", "OTHER_LAB"})
    void outsideInputsAreReadAtTheirPathsAndOutsideOutputsLandLikeAnyOther(Place place) throws IOException {
        setUp(place);
        script(
                "cat $D/ref/latest.fa $D/reads/$1.fq > $D/out/$1.tmp; mv $D/out/$1.tmp $D/out/$1.bam; echo ok > $D/out/new/$1/log; [ $1 = 1 ] || grep -q mended $D/reads/2.fq");

        sweep().exits(1);

        assertThat(disk.read("real/out/1.bam")).isEqualTo("ACGT\none\n");
        assertThat(disk.read("real/out/new/1/log")).isEqualTo("ok\n");
        assertThat(disk.file("real/out/2.bam")).doesNotExist();
        assertThat(user.bash("cat $(find $FAVOR_HOME -path '*/trash/*/outside-the-job-folder/*' -name 1.bam)")
                        .succeeds()
                        .out())
                .isEqualTo("old\n");

        disk.write("real/reads/2.fq", "mended\n");
        assertThat(sweep().succeeds().err()).contains("1 of 2 tasks already done");
        assertThat(disk.read("real/out/2.bam")).isEqualTo("ACGT\nmended\n");

        disk.write("real/reads/1.fq", "changed\n");
        assertThat(sweep("--resume").succeeds().err()).contains("1 of 2 tasks already done");
        assertThat(disk.read("real/out/1.bam")).isEqualTo("ACGT\nchanged\n");
        if (place == Place.OTHER_LAB) {
            assertThat(user.bash("find " + rig.root() + "/w1-state -size +900k -type f -path '*/cache/*'")
                            .succeeds()
                            .out())
                    .isEmpty();
            assertThat(user.json("status", "align", "--sent", "--json").findValuesAsText("name"))
                    .contains("job.sh", at("reads/1.fq"), at("reads/2.fq"), at("ref/genome.fa"))
                    .doesNotContain(at("reads/private"));
        }
    }

    @Test
    void onThisMachineScratchFilesAreNoStraysEvenBesideAnOutput() throws IOException {
        setUp(Place.THIS_MACHINE);

        user.with("TMPDIR", disk.file("real/out").toString())
                .run("cat " + at("reads/private") + " | tee $(mktemp) > " + at("out/x"), "-o", at("out/x"))
                .succeeds();

        assertThat(disk.file("real/out").toFile().list()).containsExactlyInAnyOrder("1.bam", "x");
        assertThat(disk.read("real/out/x")).isEqualTo("secret\n");
    }

    @Test
    void aTaskGetsOnlyWhatIsNamedAndMayWriteOnlyItsOutputs() throws IOException {
        setUp(Place.OTHER_LAB);
        String ref = at("ref");
        String out = at("out/x");
        user.write("peek.sh", "cat " + at("reads/private") + "; echo > " + out);
        user.write("edit.sh", "echo > " + out + "; echo N >> " + ref + "/genome.fa || touch " + ref + "/index");
        user.write("stray.sh", "echo > " + out + "; echo > " + at("out/1.bam"));
        Map<String, String> before = disk.tree();

        Running run = user.run(
                        "sh peek.sh\nsh edit.sh\nsh stray.sh\ntrue",
                        "--retries",
                        "0",
                        "-i",
                        ref,
                        "-i",
                        at("reads/*.fq"),
                        "-o",
                        out)
                .exits(1);

        assertThat(run.err())
                .contains(
                        "add -i " + at("reads/private"),
                        "Read-only file system",
                        "it left " + at("out/1.bam"),
                        "it did not make the output " + out,
                        "0 of 4")
                .doesNotContain(JobPaths.OUTSIDE);
        assertThat(run.out()).doesNotContain("secret");
        assertThat(disk.tree()).isEqualTo(before);
    }
}
