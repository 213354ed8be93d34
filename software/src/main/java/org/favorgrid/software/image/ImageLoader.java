package org.favorgrid.software.image;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.base.ByteProgress;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.software.store.SoftwareStore;
import org.favorgrid.store.ImageLocation;

/**
 * Gets a container image from a registry or an archive. The other classes of this package refuse an image with an
 * IllegalArgumentException that gives the cause and the remedy.
 */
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
        String shown = Texts.brief(reference, 200);
        try {
            ImageContents contents;
            if (reference.startsWith("/")) {
                ImageLocation location = ImageLocation.parse(reference, Path.of("/"));
                contents =
                        LocalImage.read(location.file().orElseThrow(), location.name(), environment, store, progress);
            } else {
                String name = reference.startsWith(ImageLocation.REGISTRY)
                        ? StringUtils.substringAfter(reference, ImageLocation.REGISTRY)
                        : reference;
                contents = RegistryImage.pull(name, pinned, environment, store, progress);
            }
            return contents.toImage(shown);
        } catch (IllegalArgumentException refusal) {
            // Without its cause, since the messages of libraries may quote credentials.
            throw new FavorException("Cannot use the image " + shown + ": "
                    + Texts.sentence(Texts.brief(String.valueOf(refusal.getMessage()), 1000)));
        }
    }
}
