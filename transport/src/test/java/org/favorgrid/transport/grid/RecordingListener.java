package org.favorgrid.transport.grid;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.favorgrid.identity.LabChain;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.PeerAnnouncement;

/** A listener that keeps what it is told. */
final class RecordingListener implements GridChannel.Listener {
    final Set<LabId> shutOut = ConcurrentHashMap.newKeySet();
    final Map<LabId, PeerAnnouncement> present = new ConcurrentHashMap<>();
    final List<PeerAnnouncement> heard = new CopyOnWriteArrayList<>();
    final List<String> advice = new CopyOnWriteArrayList<>();

    @Override
    public boolean admits(LabChain lab) {
        return !shutOut.contains(lab.id());
    }

    @Override
    public void heard(LabChain lab, PeerAnnouncement presence) {
        heard.add(presence);
        present.put(lab.id(), presence);
    }

    @Override
    public void gone(LabId lab) {
        present.remove(lab);
    }

    @Override
    public void incompatible(LabId lab, String whichSideToUpgrade) {
        advice.add(whichSideToUpgrade);
    }
}
