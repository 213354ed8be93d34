package org.favorgrid.software.image;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.io.function.IOBiConsumer;
import org.favorgrid.base.Require;

/** The files of a folder in the OCI image layout. */
record LayoutFolder(Path realFolder) implements ArchiveFiles {
    @Override
    public Optional<Long> size(String name) throws IOException {
        Path file = realFolder.resolve(name);
        if (!Files.isRegularFile(file)) {
            return Optional.empty();
        }
        Require.that(
                file.toRealPath().startsWith(realFolder),
                "a part of it lies outside its folder. Copy it without links, with `cp -rL`");
        return Optional.of(Files.size(file));
    }

    @Override
    public Optional<byte[]> document(String name) throws IOException {
        Optional<Long> size = size(name);
        if (size.isEmpty()) {
            return Optional.empty();
        }
        Require.that(size.get() <= ImageDocuments.MAX_BYTES, ImageDocuments.TOO_LARGE);
        return Optional.of(Files.readAllBytes(realFolder.resolve(name)));
    }

    @Override
    public void read(Set<String> names, IOBiConsumer<String, InputStream> reader) throws IOException {
        for (String name : names) {
            try (InputStream in = Files.newInputStream(realFolder.resolve(name))) {
                reader.accept(name, in);
            }
        }
    }
}
