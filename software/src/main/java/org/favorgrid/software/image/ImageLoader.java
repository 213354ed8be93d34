package org.favorgrid.software.image;

import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.base.ByteProgress;
import org.favorgrid.software.store.SoftwareStore;

/** Gets a container image from a registry or an archive. */
public final class ImageLoader {
    private ImageLoader() {}

    /**
     * Makes the store hold the image's layers. What the user can mend is a FavorException.
     *
     * @param reference a registry's reference, or an archive's absolute path
     * @param pinned the digest that an earlier run of the job got, which then counts in place of a registry's tag
     * @param environment the user's, which leads to their credentials
     */
    public static ContainerImage load(
            String reference,
            Optional<String> pinned,
            Map<String, String> environment,
            SoftwareStore store,
            ByteProgress progress)
            throws IOException {
        throw new UnsupportedOperationException();
    }
}
