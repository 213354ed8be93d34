package org.favorgrid.broker.software;

import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.favorgrid.broker.journal.JobHeader;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.SoftwareTable;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.Software;
import org.favorgrid.store.SoftwareCodec;

/**
 * A job's software as its user's machine settled it, for a broker on another machine to journal. What it needs of workers is in the
 * job's task groups.
 *
 * @param homeOnly the software keeps all tasks in the own lab
 * @param ifUnshared see {@link SoftwareTable#ifUnshared}
 */
public record SettledSoftware(List<Group> groups, boolean homeOnly, String ifUnshared) {
    /**
     * The software of the task groups that have one image, or none.
     *
     * @param digest the image's, or nothing
     * @param contents the hashes that must all still be there for a result to stand
     */
    public record Group(String image, String digest, Set<Long> contents, SoftwareTable.Entry entry) {}

    /** Reads what has been settled for the journal's current run. */
    public static SettledSoftware of(Journal journal) {
        JobHeader header = journal.header().orElseThrow();
        SoftwareTable table = journal.software();
        List<Group> groups = journal.profiles().all().stream()
                .map(TaskProfile::image)
                .distinct()
                .flatMap(image -> table.find(image).stream()
                        .map(entry -> new Group(
                                image,
                                table.pinnedDigest(image).orElse(""),
                                table.contents(header.run(), image),
                                entry)))
                .toList();
        return new SettledSoftware(groups, header.homeOnly(), table.ifUnshared());
    }

    /** Makes this the software of the journal's current run. */
    public void record(Journal journal) {
        SoftwareTable table = journal.software();
        groups.forEach(group -> table.add(group.image(), group.digest(), group.contents(), group.entry()));
        table.setIfUnshared(ifUnshared);
        if (homeOnly) {
            table.markHomeOnly();
        }
    }

    /** Returns the packs and layers that any worker may ask for. */
    public Set<Blob> blobs() throws IOException {
        Set<Blob> blobs = new LinkedHashSet<>();
        for (Group group : groups) {
            for (Bytes description :
                    List.of(group.entry().forOwnLab(), group.entry().forOtherLabs())) {
                Software software = SoftwareCodec.decode(description.array());
                blobs.addAll(software.image());
                blobs.addAll(software.packs());
            }
        }
        return blobs;
    }
}
