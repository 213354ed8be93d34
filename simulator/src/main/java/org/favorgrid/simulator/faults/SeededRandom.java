package org.favorgrid.simulator.faults;

import java.util.List;
import org.apache.commons.math3.random.RandomGenerator;

/** Draws numbers and choices from a simulated grid's random generator. */
record SeededRandom(RandomGenerator random) {
    /** Returns a random number between the two bounds, both of which are included. */
    int from(int least, int most) {
        return least + random.nextInt(most - least + 1);
    }

    boolean oneIn(int chances) {
        return random.nextInt(chances) == 0;
    }

    <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
