"""Fits an exponential decay to one simulated experiment, and prints the seed, the half-life and its standard error."""
import sys

import numpy as np
from scipy.optimize import curve_fit

HALF_LIFE = 12.0


def decay(t, start, half_life):
    return start * 0.5 ** (t / half_life)


seed = int(sys.argv[1])
hours = np.arange(48)
counts = np.random.default_rng(seed).poisson(decay(hours, 500, HALF_LIFE))
(_, half_life), covariance = curve_fit(decay, hours, counts, p0=(400, 10), sigma=np.sqrt(counts + 1), absolute_sigma=True)
print(f"{seed},{half_life:.3f},{np.sqrt(covariance[1, 1]):.3f}")
