package org.favorgrid.web.history;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.favorgrid.peer.view.JobView;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.JobProgress;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.StreamStats;
import org.favorgrid.protocol.TaskFailure;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JobArchiveTest {
    private static final LabId LAB = new LabId("a1".repeat(16));

    @TempDir
    Path folder;

    private static JobView ended(String user, int number) {
        var stage = StreamStats.Row.empty("align");
        var progress = new JobProgress(
                "sweep",
                JobProgress.State.FAILED,
                new JobProgress.Tasks(3, 0, 2, 1, 1),
                "why",
                0,
                JobProgress.UNKNOWN,
                new JobProgress.Costs(1, 2, 3, 4, 5),
                List.of(),
                new StreamStats(1000, 2, stage, List.of(stage)));
        return new JobView(
                new JobId(LAB, user, "%012x".formatted(number) + "0".repeat(20)),
                progress.state(),
                Optional.of(progress),
                0,
                OptionalLong.of(number),
                0,
                0,
                0,
                "",
                false,
                false);
    }

    @Test
    void oneUsersManyJobsPushOutOnlyTheirOwnOldest() throws IOException {
        JobView bos = ended("bo", 0);
        JobView anasFirst = ended("ana", 1);
        try (var history = new MetricHistory(folder.resolve("history.db"));
                var archive = new JobArchive(history, LAB)) {
            archive.changed(bos, List.of());
            archive.changed(anasFirst, List.of());
            archive.failed(
                    anasFirst.id(), List.of(new TaskFailure("exit status 1", 1, List.of(1), "false", "", "", "")));
            assertThat(archive.failures(anasFirst.id())).hasSize(1);
            for (int more = 0; more < JobArchive.MAX_OF_A_USER; more++) {
                archive.changed(ended("ana", 2 + more), List.of());
            }
        }

        try (var history = new MetricHistory(folder.resolve("history.db"));
                var archive = new JobArchive(history, LAB)) {
            assertThat(archive.past()).hasSize(JobArchive.MAX_OF_A_USER + 1);
            assertThat(archive.find(bos.id()).flatMap(JobView::progress)).isEqualTo(bos.progress());
            assertThat(archive.find(anasFirst.id())).isEmpty();
            assertThat(archive.failures(anasFirst.id())).isEmpty();
        }
    }
}
