package org.favorgrid.broker.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.Site;

/**
 * A task as the core needs it.
 *
 * @param key secret, and different whenever the command or an input is
 * @param attempts how many have started in earlier runs
 */
public record Task(int number, long key, int attempts, String script, Manifest inputs) {
    /** See {@link AttemptId}. */
    long seal(long serial, Site site) {
        MessageDigest digest = Blob.newDigest();
        digest.update(ByteBuffer.allocate(20)
                .putInt(number)
                .putLong(key)
                .putLong(serial)
                .array());
        digest.update(site.lab().hex().getBytes(UTF_8));
        return ByteBuffer.wrap(digest.digest(site.worker().getBytes(UTF_8))).getLong();
    }
}
