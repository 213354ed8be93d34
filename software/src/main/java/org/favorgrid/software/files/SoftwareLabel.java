package org.favorgrid.software.files;

import java.nio.file.Path;

/**
 * What the user is told that some files are.
 *
 * @param kind such as "the conda environment", which the path follows in a sentence
 */
public record SoftwareLabel(String kind, Path path) {
    @Override
    public String toString() {
        return kind + " " + path;
    }
}
