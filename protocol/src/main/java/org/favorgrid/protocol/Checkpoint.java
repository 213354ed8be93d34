package org.favorgrid.protocol;

/**
 * The progress that a task last saved. The next attempt starts with these changes made to its inputs, and with this
 * output already printed, so its result is that of one undisturbed run. The blobs are fetched as inputs are.
 */
public record Checkpoint(Manifest changes, Blob stdout, Blob stderr) {
    public static final Checkpoint NONE = new Checkpoint(Manifest.EMPTY, Blob.EMPTY, Blob.EMPTY);
}
