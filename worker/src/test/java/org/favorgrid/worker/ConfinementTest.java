package org.favorgrid.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.store.FileTrees;
import org.favorgrid.worker.TestPeer.Task;
import org.favorgrid.worker.sandbox.Sandbox;
import org.favorgrid.worker.slot.ResourceCaps;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the real kernel refuses a sealed task. */
class ConfinementTest {
    /** The options of bubblewrap 0.4.0, which RHEL 8 has, as far as the sandbox could want them. */
    private static final String OLD_OPTIONS = "--as-pid-1 --bind --bind-try --cap-drop --chdir --dev --dev-bind"
            + " --dev-bind-try --die-with-parent --dir --gid --hostname --new-session --proc --remount-ro --ro-bind"
            + " --ro-bind-try --seccomp --setenv --share-net --symlink --tmpfs --uid --unsetenv --unshare-all"
            + " --unshare-pid --unshare-user";

    @TempDir
    Path home;

    @Test
    void aTaskMakesNoNamespaceAndNoUnusualSocket() throws IOException {
        var task = new Task("unshare --user true 2>&1; grep ^Seccomp: /proc/1/status; /usr/bin/python3 sockets.py");
        task.inputs.put("sockets.py", """
                import errno, socket
                for family in socket.AF_UNIX, socket.AF_INET, socket.AF_VSOCK, socket.AF_ALG:
                    try:
                        socket.socket(family).close()
                        print("made")
                    except OSError as e:
                        print(errno.errorcode[e.errno])
                """);

        assertThat(printed(task).lines())
                .containsExactly(
                        "unshare: unshare failed: Operation not permitted",
                        "Seccomp:\t2",
                        "made",
                        "made",
                        "EAFNOSUPPORT",
                        "EAFNOSUPPORT");
    }

    @Test
    void callsOf32BitProgramsAreFilteredToo() throws IOException {
        assumeTrue(System.getProperty("os.arch").equals("amd64"));
        var task = new Task("/usr/bin/python3 -u calls.py");
        task.inputs.put("calls.py", """
                import ctypes, mmap, os
                page = mmap.mmap(-1, 4096, prot=7)
                # push rbx; mov eax, edi; mov ebx, esi; int 0x80; pop rbx; ret
                page.write(bytes.fromhex("53 89f8 89f3 cd80 5b c3"))
                call = ctypes.CFUNCTYPE(*[ctypes.c_int] * 3)(ctypes.addressof(ctypes.c_char.from_buffer(page)))
                print("getpid", call(20, 0) == os.getpid())
                print("unshare", call(310, 0x10000000))
                """);
        try (var peer = new TestPeer(home, TestPeer.sealed(home), ResourceCaps.NONE)) {
            AttemptResult result = peer.run(task);
            assumeTrue(!result.cause().contains("SIGSEGV"), "this kernel runs no 32-bit programs");

            assertThat(peer.text(result.stdout())).isEqualTo("getpid True\nunshare -1\n");
        }
    }

    @Test
    void probesAndChecksAreFilteredToo() throws IOException {
        Sandbox sandbox = TestPeer.sealed(home);
        List<String> program = List.of("grep", "^Seccomp:", "/proc/self/status");
        Path folder = Files.createDirectory(home.resolve("job"));

        assertThat(sandbox.probe(program).start().getInputStream()).hasContent("Seccomp:\t2");
        assertThat(sandbox.reading(folder, "/job", folder, program).start().getInputStream())
                .hasContent("Seccomp:\t2");
    }

    @Test
    void aTaskReadsAboutTheHardwareButChangesNothingInSys() throws IOException {
        String cores = "/sys/devices/system/cpu/online";

        assertThat(printed(new Task("cat " + cores + "; ls /sys/fs /sys/firmware 2>/dev/null;"
                        + " awk '$2 ~ \"^/sys\" { print substr($4, 1, 3) }' /proc/mounts | sort -u")))
                .isEqualTo(Files.readString(Path.of(cores)) + "ro,\n");
    }

    @Test
    void sharedMemoryHoldsLittleMoreThanTheTaskMayUseAndATaskThatFillsItIsToldSo() throws IOException {
        var task = new Task("ls -A /dev/shm; stat -f -c '%b %S %c' /dev/shm | awk '{ print $1 * $2 / 2^20, $3 }';"
                + " head -c 64M /dev/zero >/dev/shm/big");
        task.shape = new ResourceRequest(1, 16 << 20, 0, Map.of());
        try (var peer = new TestPeer(home, TestPeer.sealed(home), ResourceCaps.NONE)) {
            AttemptResult result = peer.run(task);

            assertThat(peer.text(result.stdout())).isEqualTo("17 65536\n");
            assertThat(result.cause()).isEqualTo("it used more than its 16 MB of memory; raise --memory");
        }
    }

    @Test
    void theFirstBubblewrapOnThePathRunsTasksWhereverItIsAndHoweverOld() throws IOException {
        Path module = Files.createDirectory(home.resolve("module"));
        // Like a module's, it needs its libraries. It marks its sandboxes with a variable.
        FileTrees.setMode(Files.writeString(module.resolve("bwrap"), """
                #!/bin/bash
                [[ $LD_LIBRARY_PATH == /module/lib ]] || { echo "no libcap" >&2; exit 1; }
                for word; do
                  [[ $word != --* || " %s " == *" $word "* ]] || { echo "Unknown option $word" >&2; exit 1; }
                done
                exec /usr/bin/bwrap --setenv SEALED_BY module "$@"
                """.formatted(OLD_OPTIONS)), 0755);

        assertThat(OneTask.after(
                        List.of("env", "PATH=" + module + ":/usr/bin:/bin", "LD_LIBRARY_PATH=/module/lib"),
                        home,
                        false,
                        "echo $SEALED_BY ${LD_LIBRARY_PATH-unset}"))
                .endsWith("module unset\n");
    }

    private String printed(Task task) throws IOException {
        try (var peer = new TestPeer(home, TestPeer.sealed(home), ResourceCaps.NONE)) {
            AttemptResult result = peer.run(task);
            return peer.text(result.stdout()) + peer.text(result.stderr());
        }
    }
}
