package org.favorgrid.peer.view;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.favorgrid.protocol.JobProgress;
import org.favorgrid.protocol.LabId;

/**
 * A job as the pages show it, with all its task groups counted together.
 *
 * @param key its id. Brokers choose their ids, so only the lab, the user and the id together are unique.
 * @param progress its broker's last report, which another lab's job does not have
 * @param attempts the latest attempts that its broker has reported
 * @param began when its run began, or else when it became active here
 * @param ended when it ceased to be active here, if it has
 * @param slotsHere how many of this lab's slots it holds
 * @param hindrance why it has fewer slots than it wants, in words that anyone may see; empty if it has enough
 */
public record JobView(
        String key,
        LabId lab,
        String user,
        Optional<JobProgress> progress,
        List<JobProgress.Span> attempts,
        long began,
        OptionalLong ended,
        int slotsHere,
        int slotsBorrowed,
        String hindrance) {}
