package org.favorgrid.simulator.data;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.favorgrid.simulator.grid.SimDownlink;

/**
 * The XSufferage heuristic, which is told all sizes and speeds and serves as a baseline. It plans a whole job at once.
 * At each step, the task that would lose most by going to its second-best lab is given its best one. Files are sent
 * ahead in the planned order, so the plan is also the outcome.
 */
final class XSufferage {
    private record Option(int worker, long end) {}

    private XSufferage() {}

    /** Returns when the last job ends. */
    static long run(List<List<DataAffinityExperiment.Work>> series, double[] speeds, List<SimDownlink> lines) {
        long start = 0;
        for (List<DataAffinityExperiment.Work> job : series) {
            long[] freeAt = new long[speeds.length];
            Arrays.fill(freeAt, start);
            for (List<DataAffinityExperiment.Work> left = new ArrayList<>(job); !left.isEmpty(); ) {
                planOne(left, freeAt, speeds, lines, start);
            }
            start = Arrays.stream(freeAt).max().orElseThrow();
        }
        return start;
    }

    private static void planOne(
            List<DataAffinityExperiment.Work> left,
            long[] freeAt,
            double[] speeds,
            List<SimDownlink> lines,
            long start) {
        int chosen = 0;
        var where = new Option(0, 0);
        long maxLoss = -1;
        for (int task = 0; task < left.size(); task++) {
            var best = new Option(0, Long.MAX_VALUE);
            long second = Long.MAX_VALUE;
            for (int lab = 0; lab < lines.size(); lab++) {
                Option inLab = bestIn(
                        lab,
                        left.get(task),
                        lines.get(lab).arrival(left.get(task).input(), start),
                        freeAt,
                        speeds);
                second = Math.min(second, Math.max(best.end(), inLab.end()));
                best = inLab.end() < best.end() ? inLab : best;
            }
            if (second - best.end() > maxLoss) {
                maxLoss = second - best.end();
                chosen = task;
                where = best;
            }
        }
        lines.get(where.worker() / DataAffinityExperiment.WORKERS_A_LAB)
                .fetch(left.remove(chosen).input(), start);
        freeAt[where.worker()] = where.end();
    }

    private static Option bestIn(
            int lab, DataAffinityExperiment.Work work, long inputAt, long[] freeAt, double[] speeds) {
        int best = 0;
        long soonest = Long.MAX_VALUE;
        for (int worker = lab * DataAffinityExperiment.WORKERS_A_LAB;
                worker < (lab + 1) * DataAffinityExperiment.WORKERS_A_LAB;
                worker++) {
            long end = Math.max(freeAt[worker], inputAt) + Math.round(work.millis() / speeds[worker]);
            if (end < soonest) {
                best = worker;
                soonest = end;
            }
        }
        return new Option(best, soonest);
    }
}
