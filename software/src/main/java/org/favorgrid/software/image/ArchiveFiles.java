package org.favorgrid.software.image;

import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.io.function.IOBiConsumer;

/** The files of an image's archive, by their names within it. No name leads to anything outside. */
interface ArchiveFiles {
    /** Empty if there is no such file. */
    Optional<Long> size(String name) throws IOException;

    /** Returns a JSON document that is within the limit of size. */
    Optional<byte[]> document(String name) throws IOException;

    /** Returns the one name of a file that may have several. */
    default String target(String name) {
        return name;
    }

    /** Hands over each of these files, in any order. They are targets, and have a size. */
    void read(Set<String> names, IOBiConsumer<String, InputStream> reader) throws IOException;
}
