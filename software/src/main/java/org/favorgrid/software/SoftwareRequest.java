package org.favorgrid.software;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What decides which software travels with a job.
 *
 * @param jobFolder a real path, as are the home and FavorGrid's own state folder
 * @param environment the user's
 * @param named the absolute paths that {@code --software} gives
 * @param automatic false for {@code --software none}, and beside an image
 * @param programs what commands and the setup call by a bare name, and their other words that may be programs
 * @param paths the absolute paths, inside the job folder too, that they run, source or otherwise name
 * @param scripts the absolute paths of the files that they run or give to an interpreter
 * @param words all words of the commands and those scripts
 */
public record SoftwareRequest(
        Path jobFolder,
        Path home,
        Path stateFolder,
        Map<String, String> environment,
        List<Path> named,
        boolean automatic,
        Set<String> programs,
        Set<Path> paths,
        Set<Path> scripts,
        Set<String> words) {}
