package org.favorgrid.transport.grid;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import org.jgroups.Message;
import org.jgroups.ObjectMessage;
import org.jgroups.util.SeqnoList;
import org.jgroups.util.Util;
import org.junit.jupiter.api.Test;

class RestrictedMessageFactoryTest {
    @Test
    void retransmissionRequestsPassButJavaObjectsDoNot() throws Exception {
        RestrictedMessageFactory.install();

        assertThat(travel(new SeqnoList(8, 100).add(103)).<SeqnoList>getObject().size())
                .isOne();
        assertThatThrownBy(() -> travel(new ArrayList<>(List.of("anything")))).hasMessageContaining("not allowed");
    }

    private static Message travel(Object payload) throws Exception {
        var bytes = Util.messageToBuffer(new ObjectMessage(null, payload));
        return Util.messageFromBuffer(bytes.getArray(), bytes.getOffset(), bytes.getLength());
    }
}
