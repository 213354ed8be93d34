package org.favorgrid.software.pack;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import java.util.zip.CRC32C;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Hashes;
import org.favorgrid.base.Texts;
import org.favorgrid.software.files.SoftwareFile;
import org.favorgrid.software.sharing.SortedFile;
import org.favorgrid.store.FileState;

/** Writes files as a tar archive under zstd. The same files give the same bytes. */
final class PackWriter {
    /** The user waits for the first packing, and higher levels take twice as long to save a tenth. */
    private static final int LEVEL = 1;

    private static final int BUFFER_BYTES = 128 << 10;

    private PackWriter() {}

    /** Returns a hash of each file's name, mode and content. The consumer is told of the bytes as they are read. */
    static List<Long> write(List<SortedFile> files, OutputStream out, LongConsumer read) throws IOException {
        List<Long> hashes = new ArrayList<>();
        byte[] buffer = new byte[BUFFER_BYTES];
        try (var zstd = new ZstdOutputStreamNoFinalizer(
                        CloseShieldOutputStream.wrap(out), RecyclingBufferPool.INSTANCE, LEVEL);
                var tar = new TarArchiveOutputStream(new BufferedOutputStream(zstd, BUFFER_BYTES), "UTF-8")) {
            tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
            tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_POSIX);
            for (SortedFile sorted : files) {
                SoftwareFile file = sorted.file();
                TarArchiveEntry entry = entry(file);
                tar.putArchiveEntry(entry);
                long content = Hashes.of(file.text());
                if (file.isGenerated()) {
                    tar.write(file.text().getBytes(UTF_8));
                    read.accept(file.size());
                } else if (file.isRegular()) {
                    content = copy(file, tar, buffer, read);
                }
                tar.closeArchiveEntry();
                hashes.add(SoftwareFile.mix(
                        SoftwareFile.mix(Hashes.of(file.name()), content), (file.size() << 12) | entry.getMode()));
            }
        }
        return hashes;
    }

    private static TarArchiveEntry entry(SoftwareFile file) {
        String name = file.name().substring(1);
        TarArchiveEntry entry;
        long seconds = 0;
        if (file.isRegular()) {
            entry = new TarArchiveEntry(name, TarConstants.LF_NORMAL);
            entry.setSize(file.size());
            entry.setMode(file.state().mode());
            // Python's bytecode holds its source's time, in whole seconds.
            seconds = Math.max(0, TimeUnit.NANOSECONDS.toSeconds(file.state().modified()));
        } else if (file.isLink()) {
            entry = new TarArchiveEntry(name, TarConstants.LF_SYMLINK);
            entry.setLinkName(file.text());
            entry.setMode(0777);
        } else {
            entry = new TarArchiveEntry(name + "/", TarConstants.LF_DIR);
            entry.setMode(0755);
        }
        entry.setModTime(FileTime.from(seconds, TimeUnit.SECONDS));
        return entry;
    }

    private static long copy(SoftwareFile file, OutputStream tar, byte[] buffer, LongConsumer read) throws IOException {
        var checksum = new CRC32C();
        long left = file.size();
        try (InputStream in = Files.newInputStream(file.source())) {
            while (left > 0) {
                int count = in.read(buffer, 0, (int) Math.min(left, buffer.length));
                if (count < 0) {
                    throw changed(file);
                }
                tar.write(buffer, 0, count);
                checksum.update(buffer, 0, count);
                read.accept(count);
                left -= count;
            }
        } catch (NoSuchFileException e) {
            throw changed(file);
        }
        FileState before = file.state();
        FileState after = FileState.of(file.source());
        // Conda changes a file's ctime whenever it links the file into another environment.
        boolean onlyLinked = after.links() != before.links()
                && after.inode() == before.inode()
                && after.size() == before.size()
                && after.modified() == before.modified();
        if (!after.isSameAs(before) && !onlyLinked) {
            throw changed(file);
        }
        return checksum.getValue();
    }

    private static FavorException changed(SoftwareFile file) {
        return new FavorException(
                Texts.printable(file.source().toString())
                        + " changed while the job's software was being packed. Let the installation finish, and run the job again.");
    }
}
