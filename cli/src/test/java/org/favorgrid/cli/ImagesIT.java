package org.favorgrid.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Base64;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.cli.rig.Lab;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Tasks run in an image that has BusyBox and one tool, and no bash. Debian's registry serves it, and skopeo puts it there. */
class ImagesIT {
    private static final String LOGIN = "ada:pass:word";
    private static final String HTPASSWD = "ada:$2y$04$7VdX2HvACjVkiScH7nldxOzUN7KHbCr79ohj.60ZEBHFYKDduQ5P2";

    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void aResumedJobKeepsItsImageThoughTheTagHasMoved() throws IOException {
        Machine builder = rig.machine("builder");
        String image = registry(builder, false) + "/tool:1";
        push(builder, "first", image);
        Machine user = rig.machine("user");
        user.run("version > a.txt\ncat later.txt && version > b.txt\n", "--image", image, "--retries", "0")
                .exits(1);
        push(builder, "second", image);
        user.write("later.txt", "");

        user.again("--image", image).succeeds();

        assertThat(List.of(user.read("a.txt"), user.read("b.txt"))).containsOnly("first from the image\n");
    }

    @Test
    void anotherLabRunsAnArchiveButAnImageThatNeededCredentialsOnlyOnceItIsNamed() throws IOException {
        Machine builder = rig.machine("builder");
        String host = registry(builder, true);
        String image = host + "/tool:1";
        push(builder, "private", image);
        build(builder, "saved");
        Lab alpha = rig.lab("alpha");
        alpha.worker("w1", 1);
        Lab beta = alpha.inviteLab("beta");
        String auth = Base64.getEncoder().encodeToString(LOGIN.getBytes(UTF_8));
        builder.write("config.json", "{\"auths\": {\"%s\": {\"auth\": \"%s\"}}}".formatted(host, auth));
        Machine user = beta.operator.with("DOCKER_CONFIG", builder.folder.toString());

        user.write(
                "job.sub",
                "container_image = %s\nexecutable = /opt/bin/version\noutput = saved.txt\nqueue\n"
                        .formatted(builder.file("saved.tar")));
        user.favor("run", "job.sub").succeeds();
        assertThat(user.read("saved.txt")).isEqualTo("saved from the image\n");

        Running kept = user.run("version > private.txt\n", "--image", image);
        kept.awaitErr("the job uses software that other labs get only with --software " + image);
        kept.kill();
        assertThat(user.file("private.txt")).doesNotExist();

        user.again("--image", image, "--software", image).succeeds();
        assertThat(user.read("private.txt")).isEqualTo("private from the image\n");
        assertThat(user.status().get("resultsByLab")).hasToString("{\"alpha\":1}");
    }

    /** Returns its host and port. */
    private static String registry(Machine builder, boolean needsLogin) throws IOException {
        builder.write("users", HTPASSWD);
        builder.write(
                "registry.yml",
                "version: 0.1\nhttp: {addr: '127.0.0.1:0'}\nstorage: {inmemory: {}}\n"
                        + (needsLogin ? "auth: {htpasswd: {realm: test, path: users}}\n" : ""));
        Running registry = builder.bash("exec docker-registry serve registry.yml");
        registry.awaitErr("listening on ");
        return StringUtils.substringBetween(registry.err(), "listening on ", "\"");
    }

    private static void push(Machine builder, String version, String image) throws IOException {
        build(builder, version);
        builder.bash(
                        "skopeo copy --insecure-policy --dest-tls-verify=false --dest-creds %s docker-archive:%s.tar docker://%s"
                                .formatted(LOGIN, version, image))
                .succeeds();
    }

    /** Writes VERSION.tar, as {@code docker save} would. */
    private static void build(Machine builder, String version) throws IOException {
        builder.bash("""
                set -e
                version=%s
                mkdir -p root/{bin,opt/bin}
                cp /bin/busybox root/bin
                for name in sh cat; do ln -sf busybox root/bin/$name; done
                printf '#!/bin/sh\\necho %%s "$ORIGIN"\\n' $version >root/opt/bin/version
                chmod +x root/opt/bin/version
                tar -cf layer.tar -C root .
                cat >image.json <<END
                {"os": "linux", "architecture": "$(dpkg --print-architecture)",
                 "config": {"Env": ["PATH=/opt/bin:/bin", "ORIGIN=from the image"]},
                 "rootfs": {"type": "layers", "diff_ids": ["sha256:$(sha256sum layer.tar | cut -c-64)"]}}
                END
                echo '[{"Config": "image.json", "Layers": ["layer.tar"]}]' >manifest.json
                tar -cf $version.tar layer.tar image.json manifest.json
                """.formatted(version)).succeeds();
    }
}
