package org.favorgrid.base.windows;

import com.sun.jna.Pointer;
import com.sun.jna.ptr.PointerByReference;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;

/** Environment variables as Windows keeps them: sorted, with names in which case does not count. */
public final class WindowsEnvironment {
    private WindowsEnvironment() {}

    /** Returns what a new sign-in of this account would have, and so also what an installer has added since this process started. */
    public static Map<String, String> ofAccount() throws IOException {
        var block = new PointerByReference();
        Win32.check(
                Win32.PROFILES.CreateEnvironmentBlock(block, WindowsSecurity.token(), false),
                "cannot read the account's variables");
        Map<String, String> variables = copyOf(Map.of());
        Pointer text = block.getValue();
        try {
            for (long at = 0; text.getChar(at) != 0; ) {
                String pair = text.getWideString(at);
                put(variables, pair);
                at += Character.BYTES * (pair.length() + 1L);
            }
        } finally {
            Win32.PROFILES.DestroyEnvironmentBlock(text);
        }
        return variables;
    }

    public static Map<String, String> copyOf(Map<String, String> variables) {
        Map<String, String> copy = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        copy.putAll(variables);
        return copy;
    }

    /** Sets one {@code NAME=value}. A name may begin with the equals sign, as those of the drives' current folders do. */
    public static void put(Map<String, String> variables, String pair) {
        int equals = pair.indexOf('=', 1);
        if (equals > 0) {
            variables.put(pair.substring(0, equals), pair.substring(equals + 1));
        }
    }

    /** Returns the form that CreateProcess takes. */
    static String block(Map<String, String> variables) {
        var block = new StringBuilder();
        copyOf(variables)
                .forEach((name, value) ->
                        block.append(name).append('=').append(value).append('\0'));
        return block.append("\0\0").toString();
    }
}
