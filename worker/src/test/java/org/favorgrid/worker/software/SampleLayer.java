package org.favorgrid.worker.software;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.github.luben.zstd.Zstd;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarConstants;

/** Writes a tar archive with whatever entries a test wants, sound or not. Names and contents are one character for each byte. */
final class SampleLayer {
    static final long SECONDS = 1_600_000_000;

    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    SampleLayer file(String path, String text) {
        return file(path, text, 0644);
    }

    SampleLayer file(String path, String text, int mode) {
        return entry(path, TarConstants.LF_NORMAL, "", mode, text);
    }

    SampleLayer folder(String path) {
        return entry(path, TarConstants.LF_DIR, "", 0755, "");
    }

    SampleLayer link(String path, String target) {
        return entry(path, TarConstants.LF_SYMLINK, target, 0777, "");
    }

    SampleLayer hardLink(String path, String target) {
        return entry(path, TarConstants.LF_LINK, target, 0644, "");
    }

    /** Adds a PAX record, which applies to the next entry. */
    SampleLayer pax(String keyword, String value) {
        String rest = " " + keyword + "=" + value + "\n";
        int digits = Integer.toString(
                        rest.length() + Integer.toString(rest.length()).length())
                .length();
        return entry("pax", TarConstants.LF_PAX_EXTENDED_HEADER_LC, "", 0644, (rest.length() + digits) + rest);
    }

    SampleLayer entry(String path, byte type, String target, int mode, String text) {
        var entry = new TarArchiveEntry("x", type);
        entry.setMode(mode);
        entry.setSize(text.length());
        entry.setModTime(FileTime.from(SECONDS, TimeUnit.SECONDS));
        byte[] header = new byte[512];
        entry.writeEntryHeader(header);
        System.arraycopy(Arrays.copyOf(path.getBytes(ISO_8859_1), 100), 0, header, 0, 100);
        System.arraycopy(Arrays.copyOf(target.getBytes(ISO_8859_1), 100), 0, header, 157, 100);
        bytes.writeBytes(header);
        bytes.writeBytes(Arrays.copyOf(text.getBytes(ISO_8859_1), (text.length() + 511) / 512 * 512));
        return this;
    }

    byte[] plain() {
        return Arrays.copyOf(bytes.toByteArray(), bytes.size() + 1024);
    }

    byte[] zstd() {
        return Zstd.compress(plain());
    }

    /** Each block is a gzip member of its own, as in images that can be read lazily. */
    byte[] gzip() throws IOException {
        byte[] plain = plain();
        var out = new ByteArrayOutputStream();
        for (int at = 0; at < plain.length; at += 512) {
            try (var member = new GZIPOutputStream(out)) {
                member.write(plain, at, 512);
            }
        }
        return out.toByteArray();
    }
}
