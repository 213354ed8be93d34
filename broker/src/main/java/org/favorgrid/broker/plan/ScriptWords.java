package org.favorgrid.broker.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.file.AccessDeniedException;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.favorgrid.base.LruMap;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.store.JobFolderReader;

/** Splits the job's scripts into words, which show what variables and programs they may use. The words are cached. */
final class ScriptWords {
    static final Pattern NAME = Pattern.compile("\\w+");
    static final Pattern PATH = Pattern.compile("[\\w./+-]+");

    private static final long MAX_BYTES = 1 << 20;

    /** The version is the view's, so that a million tasks look at their script once; or the file's, if the view keeps changing. */
    private record Key(String path, Pattern word, long version) {}

    private final FolderView view;
    private final Map<Key, Set<String>> known = new LruMap<>(256);

    ScriptWords(FolderView view) {
        this.view = view;
    }

    static Set<String> inText(String text, Pattern word) {
        return word.matcher(text).results().map(MatchResult::group).collect(Collectors.toSet());
    }

    /** Nothing for a file that is large, is not text or cannot be read. */
    Set<String> of(String path, Pattern word) throws IOException {
        Set<String> words = view.isChanging() ? null : known.get(new Key(path, word, view.version()));
        if (words != null) {
            return words;
        }
        FileInfo file = view.find(path)
                .filter(each -> each.kind() == FileInfo.Kind.FILE)
                .orElse(null);
        if (file == null) {
            return Set.of();
        }
        var key = new Key(path, word, view.isChanging() ? file.version() : view.version());
        words = known.get(key);
        if (words == null) {
            try {
                String text = file.size() <= MAX_BYTES ? read(file) : "";
                words = text.indexOf('\0') < 0 ? inText(text, word) : Set.of();
            } catch (AccessDeniedException | JobFolderReader.ChangedException e) {
                return Set.of();
            }
            known.put(key, words);
        }
        return words;
    }

    private String read(FileInfo file) throws IOException {
        try (InputStream in = Channels.newInputStream(view.open(file))) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }
}
