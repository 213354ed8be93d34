package org.favorgrid.jobspec.condor;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.favorgrid.base.Require;
import org.favorgrid.store.ImageLocation;

/** Reads which container image a submit file asks for. */
final class SubmitImage {
    private SubmitImage() {}

    /** Whether HTCondor would put it in its container or docker universe. +SingularityImage leaves a job in the vanilla one. */
    static boolean isContainerJob(SubmitCommandLookup job) {
        return job.get(SubmitCommand.CONTAINER_IMAGE).isPresent()
                || job.get(SubmitCommand.DOCKER_IMAGE).isPresent();
    }

    static boolean isNamed(SubmitCommandLookup job) {
        return isContainerJob(job) || job.get(SubmitCommand.SINGULARITY_IMAGE).isPresent();
    }

    /** Returns the image as a task's profile has it, or nothing. */
    static String reference(SubmitCommandLookup job, Path jobFolder, SubmitWarnings notes) {
        List<MacroDefinition> named = Stream.of(
                        SubmitCommand.CONTAINER_IMAGE, SubmitCommand.DOCKER_IMAGE, SubmitCommand.SINGULARITY_IMAGE)
                .flatMap(command -> job.get(command).stream())
                .toList();
        if (named.isEmpty()) {
            job.get(SubmitCommand.UNIVERSE)
                    .filter(universe -> !universe.text().equalsIgnoreCase("vanilla"))
                    .ifPresent(universe -> {
                        throw universe.problem("no image is named. Name it with "
                                + universe.text().toLowerCase(Locale.ROOT) + "_image");
                    });
            return "";
        }
        MacroDefinition image = named.get(0);
        if (named.size() > 1) {
            throw named.get(1).problem(image.name() + " names an image too. Keep one of them");
        }
        boolean isDocker = job.get(SubmitCommand.DOCKER_IMAGE).isPresent();
        if (isDocker
                && !job.read(SubmitCommand.DOCKER_OVERRIDE_ENTRYPOINT, SubmitValues::truth)
                        .orElse(false)) {
            notes.add(SubmitWarnings.Kind.NO_ENTRYPOINT, image.location(), image.text());
        }
        Path base = jobFolder.resolve(job.read(SubmitCommand.INITIALDIR, path -> SubmitInputs.resolve("", path))
                .orElse(""));
        return image.read(text -> {
            String name = SubmitWordSplitter.unquoted(text);
            Require.that(
                    !name.contains("\""),
                    "an expression cannot choose the image. Give one name, such as \"docker://python:3.12\"");
            boolean needsPrefix = isDocker && !name.startsWith(ImageLocation.REGISTRY);
            return ImageLocation.parse(needsPrefix ? ImageLocation.REGISTRY + name : name, base)
                    .reference();
        });
    }
}
