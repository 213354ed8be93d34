package org.favorgrid.worker.sandbox;

import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import oshi.util.FileUtil;

/**
 * Says what keeps bubblewrap or a mount from working, and how to mend that. Their own errors, such as "setting up uid map:
 * Permission denied", name neither.
 *
 * @param proc gives the text of a file below /proc, or an empty one
 * @param profile the one that would fit this command
 */
public record SandboxAdvice(UnaryOperator<String> proc, Optional<AppArmorProfile> profile) {
    public static SandboxAdvice ofThisMachine() {
        return new SandboxAdvice(file -> FileUtil.getStringFromFile("/proc/" + file), AppArmorProfile.ofThisCommand());
    }

    /** Returns the remedy for what {@link Sandbox#whyNotSealed} said. */
    public String forSandbox(String why) {
        return why.equals(Sandbox.NOT_INSTALLED)
                ? "Install it: apt install bubblewrap, or dnf install bubblewrap."
                : forNamespaces()
                        .orElse("Allow user namespaces here; a container must allow them and leave /proc unmasked.");
    }

    /** Returns the remedy for what {@link Sandbox#whyCopied} said. */
    public String forMounts() {
        return forNamespaces()
                .orElse(
                        "Let this user open /dev/fuse (chmod 666, or --device /dev/fuse for a container), on Linux 4.18 or later with bubblewrap.");
    }

    /** Returns the profile, if AppArmor restricts user namespaces and this process does not run under it. */
    public Optional<AppArmorProfile> missingProfile() {
        return profile.filter(any -> isRestrictedByAppArmor());
    }

    private Optional<String> forNamespaces() {
        return Stream.of("user.max_user_namespaces", "kernel.unprivileged_userns_clone")
                .filter(name -> sysctl(name).equals("0"))
                .findFirst()
                .map(name -> "The sysctl " + name + " is 0, which denies user namespaces. Have root raise it.")
                .or(() -> isRestrictedByAppArmor() ? Optional.of(forAppArmor()) : Optional.empty());
    }

    private String forAppArmor() {
        return "AppArmor denies user namespaces to programs without a profile. "
                + profile.map(own -> "Have an administrator load FavorGrid's: " + own.installCommand())
                        .orElse("Have an administrator load one with the rule `userns,` for this program.");
    }

    private boolean isRestrictedByAppArmor() {
        return sysctl("kernel.apparmor_restrict_unprivileged_userns").equals("1")
                && !proc.apply("self/attr/apparmor/current").startsWith(AppArmorProfile.PACKAGE_NAME);
    }

    private String sysctl(String name) {
        return proc.apply("sys/" + name.replace('.', '/'));
    }
}
