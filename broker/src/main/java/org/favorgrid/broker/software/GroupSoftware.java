package org.favorgrid.broker.software;

import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.base.Hashes;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.protocol.Software;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.software.PackedSoftware;
import org.favorgrid.software.image.ContainerImage;

/**
 * The software of the task groups that have one image, or none: that image, with what was packed on top of it.
 *
 * @param reference the image as the user wrote it, or nothing
 * @param image empty also in a preview, which pulls none
 * @param imageStaysHome it needed credentials, and {@code --software} does not name it
 */
record GroupSoftware(String reference, Optional<ContainerImage> image, boolean imageStaysHome, PackedSoftware packed) {
    Software forOwnLab(JobRequest request) {
        return overImage(packed.forOwnLab(), request);
    }

    Software forOtherLabs(JobRequest request) {
        return whyHomeOnly().isEmpty() ? overImage(packed.forOtherLabs(), request) : Software.NONE;
    }

    /** Completes "the job", or is empty if other labs may run the tasks. */
    String whyHomeOnly() {
        List<String> needed = keepingHome();
        return needed.isEmpty() ? "" : "uses software that other labs get only with " + SoftwareNotes.options(needed);
    }

    /** What {@code --software} must name for other labs to run the tasks. */
    List<String> keepingHome() {
        return Stream.concat(
                        Stream.of(reference).filter(any -> imageStaysHome),
                        paths(PackedSoftware.Reach.KEEPS_JOB_HOME).stream())
                .toList();
    }

    /** The paths without which other labs run the tasks. */
    List<String> withheld() {
        return paths(PackedSoftware.Reach.OWN_LAB);
    }

    /** The hashes that must all still be there for a result to stand. */
    Set<Long> contents() {
        Set<Long> contents = new HashSet<>(packed.contents());
        image.ifPresent(pulled -> contents.add(Hashes.of(pulled.digest())));
        return contents;
    }

    /** What the software needs of a worker. An image brings its own C library. */
    List<TaskNeeds.Requirement> requirements() {
        return Stream.concat(
                        image.map(ContainerImage::platform).stream(),
                        packed.platform().map(own -> reference.isEmpty() ? own : ImagePlatform.of(own)).stream())
                .toList();
    }

    /** Naming a folder sends all that is in it, so the paths within another are left out. */
    private List<String> paths(PackedSoftware.Reach reach) {
        List<Path> all = packed.items().stream()
                .filter(item -> item.reach() == reach)
                .map(PackedSoftware.Item::path)
                .distinct()
                .toList();
        return all.stream()
                .filter(path -> all.stream().noneMatch(other -> path.startsWith(other) && !path.equals(other)))
                .map(Path::toString)
                .toList();
    }

    /** Packed variables override the image's, and the job's own override both. */
    private Software overImage(Software top, JobRequest request) {
        Software below = image.map(ContainerImage::software).orElse(Software.NONE);
        Map<String, String> variables = new LinkedHashMap<>();
        Stream.concat(below.variables().stream(), top.variables().stream())
                .forEach(pair -> variables.put(StringUtils.substringBefore(pair, '='), pair));
        variables.keySet().removeAll(request.environment().keySet());
        List<String> path = image.isEmpty()
                ? top.path()
                : top.path().isEmpty()
                        ? below.path()
                        : top.path().stream()
                                .flatMap(folder -> folder.equals(Software.WORKERS_PATH)
                                        ? below.path().stream()
                                        : Stream.of(folder))
                                .toList();
        return new Software(
                below.image(),
                top.packs(),
                top.mounts(),
                request.environment().containsKey("PATH") ? List.of() : path,
                List.copyOf(variables.values()));
    }
}
