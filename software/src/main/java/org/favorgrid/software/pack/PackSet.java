package org.favorgrid.software.pack;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.software.files.SoftwareLabel;

/**
 * All that packing a selection of files gives. It does not depend on the job's words, so later jobs can use it.
 *
 * @param ownPacks what the own lab gets after the shared packs
 * @param libraryPath the folders that LD_LIBRARY_PATH needs
 * @param ownScripts the files under etc/conda that no package installed
 * @param consulted the stamps of the paths where libraries were looked for
 */
public record PackSet(
        List<Blob> sharedPacks,
        List<Blob> ownPacks,
        List<String> sharedMounts,
        List<String> allMounts,
        List<Part> parts,
        Optional<TaskNeeds.Requirement> platform,
        Set<Long> contents,
        List<String> libraryPath,
        List<String> ownScripts,
        Map<String, String> consulted) {
    /** The files of one label that other labs get, or that they do not. */
    public record Part(SoftwareLabel label, boolean shared, int files, long bytes, List<String> words) {}

    byte[] encode() throws IOException {
        var bytes = new ByteArrayOutputStream();
        var out = new DataOutputStream(bytes);
        for (List<Blob> packs : List.of(sharedPacks, ownPacks)) {
            out.writeInt(packs.size());
            for (Blob pack : packs) {
                out.writeUTF(pack.digest());
                out.writeLong(pack.size());
            }
        }
        write(out, sharedMounts);
        write(out, allMounts);
        out.writeInt(parts.size());
        for (Part part : parts) {
            out.writeUTF(part.label().kind());
            out.writeUTF(part.label().path().toString());
            out.writeBoolean(part.shared());
            out.writeInt(part.files());
            out.writeLong(part.bytes());
            write(out, part.words());
        }
        write(
                out,
                platform.map(needs -> List.of(needs.expression(), needs.because()))
                        .orElse(List.of()));
        out.writeInt(contents.size());
        for (long hash : contents) {
            out.writeLong(hash);
        }
        write(out, libraryPath);
        write(out, ownScripts);
        write(out, consulted.keySet());
        write(out, consulted.values());
        return bytes.toByteArray();
    }

    static PackSet decode(byte[] bytes) throws IOException {
        var in = new DataInputStream(new ByteArrayInputStream(bytes));
        List<Blob> sharedPacks = blobs(in);
        List<Blob> ownPacks = blobs(in);
        List<String> sharedMounts = texts(in);
        List<String> allMounts = texts(in);
        List<Part> parts = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            var label = new SoftwareLabel(in.readUTF(), Path.of(in.readUTF()));
            parts.add(new Part(label, in.readBoolean(), in.readInt(), in.readLong(), texts(in)));
        }
        List<String> needs = texts(in);
        Set<Long> contents = new HashSet<>();
        for (int left = in.readInt(); left > 0; left--) {
            contents.add(in.readLong());
        }
        List<String> libraryPath = texts(in);
        List<String> ownScripts = texts(in);
        List<String> paths = texts(in);
        Map<String, String> consulted = new HashMap<>();
        Require.that(in.readInt() == paths.size(), "each path has a stamp");
        for (String path : paths) {
            consulted.put(path, in.readUTF());
        }
        return new PackSet(
                sharedPacks,
                ownPacks,
                sharedMounts,
                allMounts,
                parts,
                needs.size() < 2
                        ? Optional.empty()
                        : Optional.of(new TaskNeeds.Requirement(needs.get(0), needs.get(1))),
                contents,
                libraryPath,
                ownScripts,
                consulted);
    }

    private static void write(DataOutputStream out, Collection<String> texts) throws IOException {
        out.writeInt(texts.size());
        for (String text : texts) {
            out.writeUTF(text);
        }
    }

    private static List<String> texts(DataInputStream in) throws IOException {
        List<String> texts = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            texts.add(in.readUTF());
        }
        return texts;
    }

    private static List<Blob> blobs(DataInputStream in) throws IOException {
        List<Blob> blobs = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            blobs.add(new Blob(in.readUTF(), in.readLong()));
        }
        return blobs;
    }
}
