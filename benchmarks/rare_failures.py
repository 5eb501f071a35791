"""Do a round's intervals hold where outputs are all alike but for some outright failures, most of them caught?

python -m benchmarks.rare_failures [--weeks 1000]

Simulated: a failure scores 1 and anything else one good score, from a judge that is not calibrated.
"""

import argparse
from itertools import product

import numpy as np

from judge.calibration.frame import RAW_TRUST
from judge.stats.estimation import Known, sample_mean
from judge.stats.sampling import systematic_sample

WEEK, SIZE = 3000, 50


def coverage(good: float, failing: float, caught: float, false_alarms: float, weeks: int) -> float:
    """Scores run from 0 to 1."""
    rng, covered = np.random.default_rng(0), 0
    for _ in range(weeks):
        fails = rng.random(WEEK) < failing
        flagged = rng.random(WEEK) < np.where(fails, caught, false_alarms)
        values, forecasts = good * ~fails, RAW_TRUST * good * ~flagged
        rows = systematic_sample(np.full(WEEK, SIZE / WEEK), np.argsort(flagged, kind="stable"), rng)
        known = Known(forecasts[rows], forecasts.mean(), np.zeros((SIZE, 0)), np.zeros(0))
        low, high = sample_mean(values[rows], np.ones(SIZE), known).interval()
        covered += low <= values.mean() <= high
    return covered / weeks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weeks", type=int, default=1000)
    weeks = parser.parse_args().weeks
    print("| Failing | Coverage | Worst case | Its good score, share caught and false alarms |\n|---|---|---|---|")
    for failing in (0.02, 0.05, 0.1, 0.2, 0.5):
        found = {
            (score, caught, false_alarms): coverage((score - 1) / 4, failing, caught, false_alarms, weeks)
            for score, caught, false_alarms in product((4, 5), (0.7, 0.8, 0.9), (0.0, 0.02))
        }
        worst = min(found, key=found.get)
        print(f"| {failing:.0%} | {np.mean(list(found.values())):.3f} | {found[worst]:.3f} | {worst} |")


if __name__ == "__main__":
    main()
