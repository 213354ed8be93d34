package org.favorgrid.software;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.io.function.IOSupplier;
import org.favorgrid.base.ByteProgress;
import org.favorgrid.base.Hashes;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Software;
import org.favorgrid.software.files.UserFolders;
import org.favorgrid.software.find.JobWords;
import org.favorgrid.software.find.Selection;
import org.favorgrid.software.find.SoftwareFinder;
import org.favorgrid.software.pack.PackSet;
import org.favorgrid.software.pack.PackSetCache;
import org.favorgrid.software.store.SoftwareStore;
import org.favorgrid.software.variables.ActivatedVariables;

/** Finds the software that a job needs, and packs it. */
public final class SoftwarePacker {
    private SoftwarePacker() {}

    /** Opens the store only if there is something to pack. What the user can mend is a FavorException. */
    public static PackedSoftware pack(SoftwareRequest request, IOSupplier<SoftwareStore> store, ByteProgress progress)
            throws IOException {
        var folders =
                new UserFolders(request.jobFolder(), request.home(), request.stateFolder(), request.environment());
        var words = new JobWords(request.words(), request.scripts());
        var finder = new SoftwareFinder(folders, words, request.named());
        if (request.automatic()) {
            finder.followJob(request.programs(), request.paths(), request.scripts());
        }
        Selection selection = finder.finish();
        return selection.files().isEmpty() ? PackedSoftware.NONE : pack(selection, words, store.get(), progress);
    }

    private static PackedSoftware pack(Selection selection, JobWords words, SoftwareStore store, ByteProgress progress)
            throws IOException {
        PackSet packs = PackSetCache.packs(selection, store, progress);
        var variables = new ActivatedVariables(selection, packs.libraryPath(), packs.ownScripts(), store);
        List<PackedSoftware.Item> items = new ArrayList<>();
        for (PackSet.Part part : packs.parts()) {
            PackedSoftware.Reach reach =
                    part.shared() ? PackedSoftware.Reach.ALL_LABS : reach(part.words(), selection, words);
            items.add(new PackedSoftware.Item(
                    part.label().kind(), part.label().path(), part.files(), part.bytes(), reach));
        }
        for (Map.Entry<String, Path> variable : variables.withheld().entrySet()) {
            String kind = "the variable " + Texts.printable(variable.getKey()) + " of";
            items.add(new PackedSoftware.Item(
                    kind, variable.getValue(), 0, 0, reach(List.of(variable.getKey()), selection, words)));
        }
        Set<Long> contents = new HashSet<>(packs.contents());
        for (String pair : variables.pairs(true)) {
            contents.add(Hashes.of(pair));
        }
        List<Blob> allPacks = new ArrayList<>(packs.sharedPacks());
        allPacks.addAll(packs.ownPacks());
        return new PackedSoftware(
                new Software(
                        List.of(),
                        allPacks,
                        packs.allMounts(),
                        variables.path(packs.allMounts()),
                        variables.pairs(true)),
                new Software(
                        List.of(),
                        packs.sharedPacks(),
                        packs.sharedMounts(),
                        variables.path(packs.sharedMounts()),
                        variables.pairs(false)),
                items,
                packs.platform(),
                contents);
    }

    /** A job stays in the own lab if it has one of the words of something that other labs do not get. */
    private static PackedSoftware.Reach reach(List<String> itemWords, Selection selection, JobWords words)
            throws IOException {
        for (String word : itemWords) {
            if (selection.words().contains(word) || words.has(word)) {
                return PackedSoftware.Reach.KEEPS_JOB_HOME;
            }
        }
        return PackedSoftware.Reach.OWN_LAB;
    }
}
