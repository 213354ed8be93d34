package org.favorgrid.simulator.replication;

import java.util.SplittableRandom;
import org.favorgrid.simulator.grid.MachineModel;

/** A machine that its owner also uses: every 600 s, the share left to the grid is drawn anew from 30% to 100%. */
record SharedMachine(double speed, long seed) implements MachineModel {
    private static final long PERIOD_MILLIS = 600_000;

    double speedAt(long now) {
        return speed * (0.3 + 0.7 * new SplittableRandom(seed + now / PERIOD_MILLIS).nextDouble());
    }

    @Override
    public long millisFor(long work, long now) {
        double left = (double) work;
        for (long at = now; ; at += PERIOD_MILLIS - at % PERIOD_MILLIS) {
            double rate = speedAt(at);
            double possible = rate * (PERIOD_MILLIS - at % PERIOD_MILLIS);
            if (left <= possible) {
                return at - now + Math.round(left / rate);
            }
            left -= possible;
        }
    }
}
