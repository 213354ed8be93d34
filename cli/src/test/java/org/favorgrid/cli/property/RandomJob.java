package org.favorgrid.cli.property;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.favorgrid.base.Hashes;
import org.favorgrid.base.Texts;

/**
 * A seeded folder, and a list whose scripts read, list, test for, append to, patch, link, move and delete its files. The scripts ignore
 * their errors, so a file that a task wrongly lacks shows only in what the job leaves.
 *
 * <p>It mostly keeps clear of what docs/job-folder.md says may differ from bash. No two lines of a phase list folders, and a hard link is made only
 * to a file that no other line touches.
 */
final class RandomJob {
    private static final List<String> FOLDERS = List.of("d", "d/e", "g", ".h");
    private static final List<String> NAMES = List.of("a", "b", "c.txt", ".i");

    /** Bash that makes the folder, with the scripts and the list. */
    final StringBuilder setUp = new StringBuilder();

    final List<String> lines = new ArrayList<>();

    /** Options for {@code -i}. */
    final List<String> inputs = new ArrayList<>();

    /** A file that the folder starts with, and that the last line prints. */
    final String probe = "probe";

    /** No two lines run at once, so nothing gives the job a reason to fail. */
    boolean isSerial = true;

    private final Random random;
    private String area = "";
    private boolean mayList;
    private boolean hasListed;
    private int uniques;

    /** Where missing names cannot be seen, lines that run at once each keep to a folder of their own, and to a log and a file that they share. */
    RandomJob(long seed, boolean keepApart) {
        // Neighbouring seeds start alike.
        random = new Random(Hashes.of("seed " + seed));
        int count = 1 + random.nextInt(4);
        for (int line = 0; line < (keepApart ? count : 1); line++) {
            area = keepApart ? "own" + line + "/" : "";
            makeFiles();
        }
        setUp.append("echo start > log; echo probed > probe\n");
        int inPhase = 0;
        for (int line = 0; line < count; line++) {
            if (inPhase > 0 && random.nextInt(3) == 0) {
                lines.add("wait");
                inPhase = 0;
                hasListed = false;
            }
            area = keepApart ? "own" + inPhase + "/" : "";
            isSerial &= inPhase++ == 0;
            mayList = keepApart || !hasListed;
            addLine(line, line == count - 1);
        }
        setUp.append("printf '%s\\n' ")
                .append(lines.stream().map(Texts::quoted).collect(Collectors.joining(" ")))
                .append(" > tasks.txt\n");
        inputs.addAll(List.of(List.<String>of(), List.of("."), List.of(".", ".[a-z]*"), List.of("*", ".[a-z]*"))
                .get(random.nextInt(4)));
    }

    private void makeFiles() {
        setUp.append("mkdir -p ./").append(area).append("; touch .z\n");
        for (String folder : FOLDERS) {
            setUp.append(random.nextInt(4) == 0 ? "" : "mkdir -p " + area + folder + "\n");
        }
        for (int files = 3 + random.nextInt(10); files > 0; files--) {
            String file = file();
            setUp.append(
                            switch (random.nextInt(8)) {
                                case 0 -> "ln -s " + pick(NAMES) + " " + file;
                                case 1 -> ": > " + file;
                                case 2 -> "seq " + random.nextInt(40_000) + " > " + file + " && chmod 600 " + file;
                                default -> "echo " + word() + " > " + file;
                            })
                    .append('\n');
        }
    }

    private void addLine(int number, boolean isLast) {
        List<String> steps = new ArrayList<>();
        for (int left = 1 + random.nextInt(5); left > 0; left--) {
            steps.add(step());
        }
        String script = "exec 2> /dev/null\n" + String.join("\n", steps) + (isLast ? "\ncat " + probe : "") + "\ntrue";
        setUp.append("printf '%s\\n' ")
                .append(Texts.quoted(script))
                .append(" > s")
                .append(number)
                .append(".sh\n");
        lines.add("bash s" + number + ".sh" + pick(List.of("", "", "", " >> log", " > result" + number, " " + file())));
    }

    private String step() {
        String file = file();
        String folder = area + pick(FOLDERS);
        int kind = random.nextInt(mayList ? 24 : 17);
        hasListed |= kind >= 17;
        return switch (kind) {
            case 0, 1 -> "cksum < " + file;
            case 2 -> "[ " + pick(List.of("-e", "-f", "-s", "-L", "-x")) + " " + file + " ] && echo yes || echo no";
            case 3 -> "[ -d " + folder + " ] && echo yes || echo no";
            case 4 -> "stat -c '%F %a' " + file + "; readlink " + file;
            case 5, 6 -> "echo " + word() + " >> " + file;
            case 7 -> "echo " + word() + " >> log";
            case 8 -> "echo " + word() + " > " + file;
            case 9 -> "printf X | dd of=" + file + " bs=1 seek=" + random.nextInt(6) + " conv=notrunc";
            case 10 ->
                random.nextBoolean() ? "sed -i s/[0-9]/_/ " + file : "truncate -c -s " + random.nextInt(9) + " " + file;
            case 11 -> "ln -sfn " + pick(NAMES) + " " + file;
            case 12 ->
                "cat %1$s > %2$s; ln %2$s %2$s.2; echo %3$s >> %2$s.2; cksum < %2$s"
                        .formatted(file, area + "u" + uniques++, word());
            case 13 -> (random.nextBoolean() ? "mv -T " : "cp -T ") + file + " " + file();
            case 14 -> "rm -f " + file;
            case 15 -> "mkdir -p " + folder;
            case 16 -> "chmod " + pick(List.of("755", "640")) + " " + file;
            case 17 -> "ls -A " + folder;
            case 18 -> "echo " + area + pick(List.of("*", "*.txt", "*/a"));
            case 19 -> "find " + (area.isEmpty() ? "." : area) + " -type " + pick(List.of("f", "d", "l")) + " | sort";
            case 20 -> "rm -r " + folder + (random.nextBoolean() ? "" : "; mkdir " + folder);
            case 21 -> "mv -T " + folder + " " + area + pick(FOLDERS);
            case 22 -> "rmdir " + folder + " && echo file > " + folder;
            default -> "cp -aT " + folder + " " + area + "copy" + uniques++;
        };
    }

    private String file() {
        return area + (random.nextBoolean() ? "" : pick(FOLDERS) + "/") + pick(NAMES);
    }

    private String word() {
        return "w" + random.nextInt(1000);
    }

    private String pick(List<String> among) {
        return among.get(random.nextInt(among.size()));
    }
}
