package org.favorgrid.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.Tool;
import javax.tools.ToolProvider;
import org.favorgrid.store.FileTrees;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Java that Maven does not build: the benchmarks, and the Javadoc of the API. */
class SourcesOutsideModulesTest {
    @TempDir
    Path output;

    @Test
    void theBenchmarksCompile() throws IOException {
        assertRuns(ToolProvider.getSystemJavaCompiler(), "../bench", "-proc:none");
    }

    @Test
    void theJavadocOfTheApiBuildsWithoutAWarning() throws IOException {
        assertRuns(
                ToolProvider.getSystemDocumentationTool(),
                "../client/src/main/java/org/favorgrid/client",
                "-quiet",
                "-Werror",
                "-Xdoclint:all,-missing");
    }

    private void assertRuns(Tool tool, String folder, String... options) throws IOException {
        List<String> sources = FileTrees.children(Path.of(folder)).stream()
                .map(Path::toString)
                .filter(name -> name.endsWith(".java"))
                .toList();
        List<String> arguments = new ArrayList<>(List.of(options));
        arguments.addAll(
                List.of("-encoding", "UTF-8", "-cp", System.getProperty("java.class.path"), "-d", output.toString()));
        arguments.addAll(sources);
        var messages = new ByteArrayOutputStream();

        int status = tool.run(null, messages, messages, arguments.toArray(String[]::new));

        assertThat(sources).isNotEmpty();
        assertThat(status).as(messages.toString(UTF_8)).isZero();
    }
}
