package org.favorgrid.software.pack;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.favorgrid.software.files.SoftwareFile;
import org.favorgrid.software.files.SoftwareLabel;
import org.favorgrid.software.files.SoftwareRoot;
import org.favorgrid.software.sharing.SortedFile;
import org.favorgrid.store.FileState;
import org.junit.jupiter.api.Test;

class PackPlannerTest {
    private static final SoftwareRoot ROOT = new SoftwareRoot(
            Path.of("/env"), new SoftwareLabel("the folder", Path.of("/env")), SoftwareRoot.Origin.USER);

    @Property(tries = 50, seed = "17")
    void editingOneFileLeavesAllButThePacksBesideIt(@ForAll long seed) {
        var random = new Random(seed);
        List<SortedFile> files = new ArrayList<>();
        for (int i = 0; i < 600; i++) {
            files.add(file("/env/" + i, "package " + random.nextInt(1 + random.nextInt(80)), 1L << random.nextInt(23)));
        }
        List<List<SortedFile>> before = PackPlanner.plan(files);

        SortedFile old = files.remove(random.nextInt(files.size()));
        files.add(file(old.file().name(), old.group(), old.file().size() + random.nextInt(5000)));
        Collections.shuffle(files, random);
        List<List<SortedFile>> after = PackPlanner.plan(files);

        assertThat(after.stream().flatMap(List::stream).map(each -> each.file().name()))
                .hasSize(files.size())
                .doesNotHaveDuplicates();
        assertThat(after.stream().filter(pack -> !before.contains(pack)).count())
                .isLessThanOrEqualTo(3);
    }

    @Test
    void tinyPackagesSharePacks() {
        List<SortedFile> files = IntStream.range(0, 500)
                .mapToObj(i -> file("/env/" + i, "package " + i, 2000))
                .toList();

        assertThat(PackPlanner.plan(files).size()).isBetween(2, 25);
    }

    private static SortedFile file(String name, String group, long size) {
        var state = new FileState(FileState.Type.FILE, size, 0644, 1, 1, 1, 1, 1);
        return new SortedFile(
                new SoftwareFile(name, Path.of(name), state, "", ROOT), true, Optional.empty(), group, Set.of());
    }
}
