package org.favorgrid.transport.codec;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.favorgrid.protocol.LabStatus;
import org.favorgrid.protocol.LabStatusMessages;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.expr.WorkerAttribute;
import org.junit.jupiter.api.Test;

class LargeStatusTest {
    @Test
    void aStatusOfSeveralFramesTravelsInPartsThatFit() {
        List<WorkerAttribute> attributes = IntStream.range(0, 40)
                .mapToObj(n -> WorkerAttribute.of("probe" + n, "€".repeat(1900)))
                .toList();
        var status = new LabStatus(
                "alpha",
                List.of(),
                IntStream.range(0, 60)
                        .mapToObj(n -> new LabStatus.Worker("w" + n, "idle", "", "", 8, 0, attributes))
                        .toList(),
                List.of(new LabStatus.Resource("matlab", 10, 3, "")));
        assertThat(bytes(new Message.Status(status))).isGreaterThan(Limits.FRAME_BYTES);

        List<Message> parts = LabStatusMessages.split(status);

        assertThat(parts).allMatch(part -> bytes(part) < Limits.FRAME_BYTES / 2);
        assertThat(LabStatusMessages.join(parts)).contains(status);
    }

    private static int bytes(Message message) {
        return Codec.WIRE.encode(Message.class, message).length;
    }
}
