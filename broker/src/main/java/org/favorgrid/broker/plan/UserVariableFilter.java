package org.favorgrid.broker.plan;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Separates the environment variables that a user set from those that a login, a desktop or a terminal sets. */
final class UserVariableFilter {
    private static final Pattern USUAL = Pattern.compile(
            String.join(
                    "|",
                    "_|HOME|USER|USERNAME|LOGNAME|SHELL|SHLVL|PATH|PWD|OLDPWD|HOST|HOSTNAME|MAIL|TMPDIR|TMP|TEMP|LANG|LANGUAGE|LC_.*",
                    "MANPATH|INFOPATH|EDITOR|VISUAL|PAGER|BROWSER|LESS.*|HIST.*|PS[1-4]|PROMPT_COMMAND|LS_?COLORS|CLICOLOR|MOTD_SHOWN",
                    "TERM|TERM_.*|TERMINFO.*|COLORTERM|COLORFGBG|LINES|COLUMNS|TMUX.*|STY|WINDOW|WINDOWID|VTE_.*|KONSOLE_.*|KITTY_.*|VSCODE_.*",
                    "DISPLAY|WAYLAND_.*|XAUTHORITY|XMODIFIERS|XDG_.*|DBUS_.*|DESKTOP_.*|SESSION_MANAGER|GDM.*|GNOME_.*|KDE_.*|GTK.*|QT_.*",
                    "SSH_.*|GPG_.*|KRB5.*|SUDO_.*|SYSTEMD_.*|INVOCATION_ID|JOURNAL_STREAM|WSL.*|DEBUGINFOD_.*|BASH_FUNC_.*|FAVOR_.*"));

    private UserVariableFilter() {}

    /** The variables that are not of a usual login. */
    static NavigableMap<String, String> usersOwn(Map<String, String> environment) {
        NavigableMap<String, String> own = new TreeMap<>(environment);
        own.keySet().removeIf(USUAL.asMatchPredicate());
        return own;
    }
}
