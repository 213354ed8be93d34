package org.favorgrid.broker.plan;

/**
 * The input and the output of one item at one stage of a stream. They come on top of the files that the stage's command
 * names.
 *
 * @param input the item, if it is a file or folder, or nothing
 * @param stamp while the input has this one, it has that digest; or nothing
 * @param output what the next stage takes, or nothing
 */
public record ItemFiles(String input, String stamp, String digest, String output) {}
