package org.favorgrid.worker.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Optional;
import org.favorgrid.base.Texts;

/**
 * The AppArmor profile that lets one installed {@code favor} command make user namespaces. All that the command starts inherits it.
 * A profile for bubblewrap would serve every program on the machine, and would not cover the mount, which is made before it starts.
 *
 * @param command the real path of the launcher
 */
public record AppArmorProfile(String command) {
    static final String PACKAGE_NAME = "favorgrid";

    private static final String PACKAGE_COMMAND = "/usr/bin/favor";

    /** Is empty in a program that uses FavorGrid as a library. */
    public static Optional<AppArmorProfile> ofThisCommand() {
        return Optional.ofNullable(System.getProperty("favor.command")).map(AppArmorProfile::new);
    }

    /** Each copy has a name of its own, since loading a profile replaces any other of that name. */
    public String name() {
        return command.equals(PACKAGE_COMMAND)
                ? PACKAGE_NAME
                : PACKAGE_NAME + "-" + Integer.toHexString(command.hashCode());
    }

    public String text() {
        try (InputStream in = requireNonNull(AppArmorProfile.class.getResourceAsStream("apparmor.profile"))) {
            return new String(in.readAllBytes(), UTF_8)
                    .replace("@NAME@", name())
                    .replace("@COMMAND@", literal(command));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the command that installs and loads it. */
    public String installCommand() {
        String file = "/etc/apparmor.d/" + name();
        return Texts.quoted(command) + " doctor --apparmor | sudo tee " + file + " && sudo apparmor_parser -r " + file;
    }

    /** AppArmor reads a path as a pattern, so a {@code *} in a folder's name would let other programs in. */
    private static String literal(String path) {
        var escaped = new StringBuilder();
        for (byte each : path.getBytes(UTF_8)) {
            boolean plain = each > 0 && (Character.isLetterOrDigit(each) || "/._- ".indexOf(each) >= 0);
            escaped.append(plain ? Character.toString(each) : "\\x%02x".formatted(each & 0xff));
        }
        return escaped.toString();
    }
}
