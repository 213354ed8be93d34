package org.favorgrid.jobspec.parallel;

import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.favorgrid.base.FavorException;
import org.favorgrid.store.FileTrees;

/** Standard input for {@code --pipe}, cut where GNU parallel cuts it, with each block in a file. */
final class PipeBlocks {
    private static final int MAX_BLOCKS = 1_000_000;
    private static final int MAX_LINE_BYTES = 64 << 20;

    private final Path folder;
    private final Consumer<String> warnings;
    private final int linesPerBlock;
    private long blockBytes;
    private int count;

    /** Reads all of the input into the folder, which the caller deletes. */
    PipeBlocks(InputStream in, ParallelSettings settings, Path folder, Consumer<String> warnings) {
        this.folder = folder;
        this.warnings = warnings;
        linesPerBlock = settings.perCommand.orElse(0);
        blockBytes = settings.blockBytes;
        try {
            cut(new RecordReader(in, "standard input", '\n', MAX_LINE_BYTES), settings.headerLines);
        } catch (IOException e) {
            throw new FavorException(
                    "cannot store standard input in %s: %s. Set TMPDIR to a folder with room for all of it."
                            .formatted(folder.getParent(), FileTrees.describe(e)),
                    e);
        }
    }

    int count() {
        return count;
    }

    /** Blocks are counted from 1. */
    Path file(int block) {
        return folder.resolve(Integer.toString(block));
    }

    private void cut(RecordReader lines, int headerLines) throws IOException {
        var header = new ByteArrayOutputStream();
        byte[] line = lines.next();
        for (int read = 0; read < headerLines && line != null; read++, line = lines.next()) {
            header.writeBytes(line);
            if (header.size() > MAX_LINE_BYTES) {
                throw lines.problem("the header is longer than the limit of 64 MB. Give --header fewer lines");
            }
        }
        while (line != null) {
            if (++count > MAX_BLOCKS) {
                throw lines.problem("the input makes more than the limit of 1,000,000 blocks. Raise -N or --block");
            }
            makeRoomFor(line);
            try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file(count)), 64 * 1024)) {
                header.writeTo(out);
                // GNU parallel does not count an empty line that begins a block.
                long taken = line[0] == '\n' ? -1 : 0;
                for (long bytes = 0; line != null && fits(line, bytes, taken); taken++) {
                    out.write(line);
                    bytes += line.length;
                    line = lines.next();
                }
            }
        }
    }

    /** A last line without a newline must also leave room to see that the input has ended. */
    private boolean fits(byte[] line, long bytes, long taken) {
        return linesPerBlock > 0
                ? taken < linesPerBlock
                : bytes + line.length + (line[line.length - 1] == '\n' ? 0 : 1) <= blockBytes;
    }

    /** A line that is longer than a block makes all later blocks larger. */
    private void makeRoomFor(byte[] line) {
        while (!fits(line, 0, 0)) {
            long larger = (long) Math.ceil(blockBytes * 1.3 + 1);
            warnings.accept("A record was longer than %d. Increasing to --blocksize %d.".formatted(blockBytes, larger));
            blockBytes = larger;
        }
    }
}
