package org.favorgrid.broker.stream.source;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.protocol.Blob;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.TextFiles;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a stream's lines on disk from when they leave the input until the journal has them. Each file holds a
 * byte-order mark and a batch of whole lines. It is named for the number and the hash of the line before the batch, so
 * it can be read on its own.
 */
public final class LineSpool {
    static final int MAX_LINE_CHARS = 16 * 1024;

    /**
     * An incomplete line stays in the input until its end arrives, unless it reaches this length. The smallest pipe
     * holds no more than this.
     */
    private static final int LONG_LINE_BYTES = 4096;

    /** About this many bytes are kept of a line that is far too long, and the rest is dropped. */
    private static final int MAX_LINE_BYTES = 8 * MAX_LINE_CHARS;

    private static final Path NOWHERE = Path.of("/dev/null");

    /**
     * The lines of one file.
     *
     * @param rest what follows the last whole line
     */
    record Batch(List<ItemArrival.Line> lines, String rest) {}

    private final Path folder;

    /**
     * This file names the pipe that bytes were last taken from, and their encoding. It remains when the folder is
     * deleted.
     */
    private final Path lastPipe;

    /** The files that are whole, by the numbers of their last lines. */
    private final NavigableMap<Long, Path> files = new ConcurrentSkipListMap<>();

    private Charset charset = UTF_8;
    private boolean isAtStart = true;
    private long number;
    private long hash;

    public LineSpool(Path folder) {
        this.folder = folder;
        lastPipe = Path.of(folder + "-pipe");
    }

    /**
     * Returns whether the input is the pipe that the last run read. Its lines then follow the last of the marks, in the encoding that
     * they had.
     */
    synchronized boolean resume(LineInput input, NavigableMap<Long, Long> marks) throws IOException {
        String noted = Files.exists(lastPipe) ? new String(Files.readAllBytes(lastPipe), UTF_8) : "";
        if (!input.continues(StringUtils.substringBefore(noted, " "))) {
            return false;
        }
        charset = noted.endsWith(UTF_16LE.name()) ? UTF_16LE : noted.endsWith(UTF_16BE.name()) ? UTF_16BE : UTF_8;
        if (!marks.isEmpty()) {
            number = marks.lastKey();
            hash = marks.lastEntry().getValue();
        }
        return true;
    }

    /**
     * Takes the next whole lines of the input, or returns nothing at the input's end.
     *
     * @param unfinished null if the input is read to its end, where the last line needs no line break. Otherwise it is
     *     told of such a line, which is left in the input.
     */
    Optional<List<ItemArrival.Line>> take(LineInput input, @Nullable Consumer<String> unfinished)
            throws IOException, InterruptedException {
        for (int known = 0; ; ) {
            byte[] waiting = input.peek(known);
            boolean ended = waiting.length <= known;
            synchronized (this) {
                // The thread that stops the stream takes over from here.
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
                if (isAtStart && waiting.length >= 2) {
                    charset = waiting[0] == (byte) 0xff && waiting[1] == (byte) 0xfe
                            ? UTF_16LE
                            : waiting[0] == (byte) 0xfe && waiting[1] == (byte) 0xff ? UTF_16BE : charset;
                }
                int whole = wholeLines(waiting);
                if (whole > 0) {
                    input.moveTo(current(input), whole);
                    return Optional.of(finish());
                }
                if (ended) {
                    return end(input, waiting, unfinished);
                }
                known = waiting.length;
                if (known >= LONG_LINE_BYTES) {
                    Path file = current(input);
                    input.moveTo(file.toFile().length() > MAX_LINE_BYTES ? NOWHERE : file, LONG_LINE_BYTES);
                    known = 0;
                }
            }
        }
    }

    /** Deletes the files that hold no line after this one. */
    void dropUpTo(long line) throws IOException {
        for (Path file : files.headMap(line, true).values()) {
            Files.deleteIfExists(file);
        }
        files.headMap(line, true).clear();
    }

    /** Returns the batches that are in the folder, in order. */
    List<Batch> left() throws IOException {
        List<Batch> batches = new ArrayList<>();
        if (Files.isDirectory(folder)) {
            for (Path file : FileTrees.children(folder).stream().sorted().toList()) {
                batches.add(read(file));
            }
        }
        return batches;
    }

    public void clear() throws IOException {
        FileTrees.delete(folder);
    }

    private Optional<List<ItemArrival.Line>> end(LineInput input, byte[] waiting, @Nullable Consumer<String> unfinished)
            throws IOException {
        if (unfinished != null) {
            Optional.of(new String(waiting, charset))
                    .filter(rest -> !rest.isBlank())
                    .ifPresent(unfinished);
            return Optional.empty();
        }
        if (waiting.length == 0 && !Files.exists(path())) {
            if (!isAtStart || !charset.equals(UTF_8)) {
                // The encoding is reset, since a named pipe's next writer may use another one.
                notePipe(input, UTF_8);
            }
            return Optional.empty();
        }
        input.moveTo(current(input), waiting.length);
        write("\n");
        return Optional.of(finish());
    }

    /** Returns how many of the bytes belong to whole lines. */
    private int wholeLines(byte[] bytes) {
        int width = charset.equals(UTF_8) ? 1 : 2;
        for (int end = bytes.length - bytes.length % width; end > 0; end -= width) {
            int last = width == 1 ? bytes[end - 1] : new String(bytes, end - width, width, charset).charAt(0);
            if (last == '\n' || last == '\r') {
                return end;
            }
        }
        return 0;
    }

    private Path path() {
        return folder.resolve(String.format(Locale.ROOT, "%019d-%016x", number, hash));
    }

    private void notePipe(LineInput input, Charset encoding) throws IOException {
        Optional<String> pipe = input.pipe();
        if (pipe.isPresent()) {
            // The note is renamed into place, so that a kill leaves either the old note or the new one.
            Path next = Path.of(lastPipe + ".new");
            try (var out = new FileOutputStream(next.toFile())) {
                out.write((pipe.get() + " " + encoding.name()).getBytes(UTF_8));
            }
            Files.move(next, lastPipe, StandardCopyOption.ATOMIC_MOVE);
        }
    }

    private Path current(LineInput input) throws IOException {
        if (isAtStart) {
            notePipe(input, charset);
            isAtStart = false;
        }
        if (path().toFile().length() == 0) {
            FileTrees.createPrivate(folder);
            write("\uFEFF");
        }
        return path();
    }

    /**
     * Appends text to the current file. This method and those below use {@code java.io} streams, because an interrupt
     * does not close them.
     */
    private void write(String text) throws IOException {
        try (var out = new FileOutputStream(path().toFile(), true)) {
            out.write(text.getBytes(charset));
        }
    }

    private List<ItemArrival.Line> finish() throws IOException {
        Path file = path();
        try (var out = new FileOutputStream(file.toFile(), true)) {
            out.getFD().sync();
        }
        List<ItemArrival.Line> lines = read(file).lines();
        if (lines.isEmpty()) {
            Files.delete(file);
        } else {
            number = lines.get(lines.size() - 1).number();
            hash = lines.get(lines.size() - 1).hash();
            files.put(number, file);
        }
        return lines;
    }

    private static Batch read(Path file) throws IOException {
        String[] name = FileNames.of(file).split("-", -1);
        long number = Long.parseLong(name[0]);
        long hash = Long.parseUnsignedLong(name[1], 16);
        String[] texts;
        try (Reader reader = TextFiles.open(new FileInputStream(file.toFile()))) {
            // The input may have had a byte-order mark of its own.
            texts = StringUtils.stripStart(IOUtils.toString(reader), "\uFEFF").split("[\n\r]", -1);
        }
        MessageDigest digest = Blob.newDigest();
        List<ItemArrival.Line> lines = new ArrayList<>();
        for (String whole : Arrays.asList(texts).subList(0, texts.length - 1)) {
            String text = StringUtils.left(whole, MAX_LINE_CHARS + 1);
            if (!text.isBlank()) {
                digest.update(ByteBuffer.allocate(Long.BYTES).putLong(hash).array());
                hash = ByteBuffer.wrap(digest.digest(text.getBytes(UTF_8))).getLong();
                lines.add(new ItemArrival.Line(text, ++number, hash, EventLoop.now(), LineSource.problem(text)));
            }
        }
        return new Batch(lines, texts[texts.length - 1]);
    }
}
