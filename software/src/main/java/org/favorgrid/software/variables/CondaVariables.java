package org.favorgrid.software.variables;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.favorgrid.base.FavorException;
import org.favorgrid.software.files.SmallFiles;
import org.favorgrid.software.files.UserFolders;

/** Reads the variables that conda keeps as JSON: a package's, or those of {@code conda env config vars}. */
final class CondaVariables {
    private static final String UNSET = "***unset***";

    private CondaVariables() {}

    static Map<String, String> read(Path file, UserFolders folders) throws IOException {
        JsonNode json;
        try {
            json = new ObjectMapper().readTree(SmallFiles.text(file));
        } catch (JsonProcessingException e) {
            throw new FavorException(
                    folders.shown(file) + " is not JSON, so its environment cannot be activated. Mend or remove it.",
                    e);
        }
        Map<String, String> variables = new TreeMap<>();
        for (Map.Entry<String, JsonNode> each :
                (file.endsWith("conda-meta/state") ? json.path("env_vars") : json).properties()) {
            String value = each.getValue().asText();
            if (each.getKey().matches("[^=\\x00]+") && value.indexOf('\0') < 0 && !value.equals(UNSET)) {
                variables.put(each.getKey(), value);
            }
        }
        return variables;
    }
}
