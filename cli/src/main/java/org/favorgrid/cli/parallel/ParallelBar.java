package org.favorgrid.cli.parallel;

import org.apache.commons.lang3.StringUtils;
import org.favorgrid.base.Texts;

/** The text of GNU parallel's {@code --bar}. Before the bar come two lines for zenity, which a terminal overwrites. */
final class ParallelBar {
    private ParallelBar() {}

    /** The bar is the line's first part in reverse video. The label is the values of the latest command. */
    static String text(int done, int total, long elapsedMillis, String label, int columns) {
        long percent = done * 100L / total;
        long seconds = done == 0 ? 0 : elapsedMillis * (total - done) / done / 1000;
        String values = Texts.brief(label, columns);
        String line = fit(percent + "% " + done + ":" + (total - done) + "=" + time(seconds) + " " + values, columns);
        int filled = (int) ((long) columns * done / total);
        return "\r\r" + fit("#   " + seconds + " sec " + values, columns) + "\r" + percent + "\r\033[7m"
                + line.substring(0, filled) + "\033[0m" + line.substring(filled) + "\033[0m";
    }

    private static String time(long seconds) {
        return seconds < 100
                ? seconds + "s"
                : seconds < 6000
                        ? seconds / 60 + "m" + twoDigits(seconds % 60) + "s"
                        : seconds / 3600 + "h" + twoDigits(seconds / 60 % 60) + "m";
    }

    private static String twoDigits(long number) {
        return StringUtils.leftPad(Long.toString(number), 2, '0');
    }

    private static String fit(String text, int columns) {
        return StringUtils.rightPad(StringUtils.left(text, columns), columns);
    }
}
