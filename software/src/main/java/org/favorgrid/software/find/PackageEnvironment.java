package org.favorgrid.software.find;

import java.nio.file.Path;
import java.util.Optional;
import org.favorgrid.software.files.SmallFiles;
import org.favorgrid.software.files.SoftwareLabel;

/** A virtualenv or a conda environment, by its real path. */
public record PackageEnvironment(Path root, boolean conda) {
    public static final String CONDA = "the conda environment";
    public static final String VIRTUALENV = "the virtualenv";

    /** Returns the environment whose top is this folder. */
    static Optional<PackageEnvironment> at(Path folder) {
        if (folder.resolve("pyvenv.cfg").toFile().isFile() && SmallFiles.has(folder, "bin")) {
            return Optional.of(new PackageEnvironment(folder, false));
        }
        return SmallFiles.has(folder, "conda-meta")
                ? Optional.of(new PackageEnvironment(folder, true))
                : Optional.empty();
    }

    /** Whether it is conda's base, which holds the other environments and the package cache. */
    public boolean isBase() {
        return conda
                && (SmallFiles.has(root, "pkgs") || SmallFiles.has(root, "envs") || SmallFiles.has(root, "condabin"));
    }

    public SoftwareLabel label() {
        return new SoftwareLabel(conda ? CONDA : VIRTUALENV, root);
    }
}
