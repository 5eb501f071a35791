"""How often the gate, and plain thresholds, block simulated apps: `python -m benchmarks.gate`.

Each app has 100 cases (80 in one language, 20 in another), five repeats and four independent pass-or-fail metrics.
A worse app has lost ten points on one of the four.
"""

import argparse
import time
from typing import NamedTuple

import numpy as np

from judge.core.suite_run import CaseMeasurements, GateSettings, Measurements, Metric
from judge.suites.gate import compare

CASES, REPEATS, METRICS, DROP = 100, 5, 4, 0.10
NAMES = [f"tests.{number}" for number in range(METRICS)]
RULES = ["gate", "any fall", "fall over 2 points", "fall over 5 points", "a case under 4 of 5"]


class App(NamedTuple):
    name: str
    pass_rate: float
    cases_differ: bool = True
    """Each case has its own chance of passing, from a beta distribution in which repeats correlate at 1/3."""
    cached: bool = False
    """The five repeats are copies of one call."""


APPS = [
    App("85%, cases differ", 0.85),
    App("95%, cases differ", 0.95),
    App("70%, cases differ", 0.70),
    App("85%, cases alike", 0.85, cases_differ=False),
    App("60%, cases alike", 0.60, cases_differ=False),
    App("85%, repeats cached", 0.85, cached=True),
]


def chances_of(app: App, random: np.random.Generator) -> np.ndarray:
    if not app.cases_differ:
        return np.full((METRICS, CASES), app.pass_rate)
    return random.beta(2 * app.pass_rate, 2 * (1 - app.pass_rate), (METRICS, CASES))


def worsened(chances: np.ndarray, how: str, random: np.random.Generator) -> np.ndarray:
    chances = chances.copy()
    if how == "all cases slip":
        chances[0] *= 1 - DROP / chances[0].mean()
    elif how == "a few cases break":
        order = random.permutation(CASES)
        still_to_lose = DROP * CASES - (np.cumsum(chances[0, order]) - chances[0, order])
        chances[0, order] -= np.clip(still_to_lose, 0, chances[0, order])
    return chances


def run_of(app: App, chances: np.ndarray, random: np.random.Generator) -> np.ndarray:
    draws = random.random((METRICS, CASES, 1 if app.cached else REPEATS))
    return np.broadcast_to(draws < chances[..., None], (METRICS, CASES, REPEATS)).astype(float)


def measurements(passes: np.ndarray) -> Measurements:
    cases = {
        str(number): CaseMeasurements(
            slices=["language:en" if number < 80 else "language:th"], values=dict(zip(NAMES, values, strict=True))
        )
        for number, values in enumerate(passes.swapaxes(0, 1).tolist())
    }
    return Measurements(name="app", outputs=CASES * REPEATS, metrics=dict.fromkeys(NAMES, Metric()), cases=cases)


def block_rates(app: App, how: str, simulations: int, seed: int = 0) -> dict[str, float]:
    random = np.random.default_rng(seed)
    blocked = np.zeros(len(RULES))
    for _ in range(simulations):
        chances = chances_of(app, random)
        before, after = run_of(app, chances, random), run_of(app, worsened(chances, how, random), random)
        outcome = compare(measurements(before), measurements(after), GateSettings()).outcome
        fall = round((before - after).mean(axis=(1, 2)).max(), 9)
        blocked += [outcome != "passed", fall > 0, fall > 0.02, fall > 0.05, after.sum(axis=2).min() < 4]
    return dict(zip(RULES, blocked / simulations, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simulations", type=int, default=1000)
    simulations = parser.parse_args().simulations
    print("| App | Change | " + " | ".join(RULES) + " |\n" + "|---" * (2 + len(RULES)) + "|")
    for seed, app in enumerate(APPS):
        for how in ("unchanged", "all cases slip", "a few cases break"):
            rates = block_rates(app, how, simulations, seed)
            print(f"| {app.name} | {how} | " + " | ".join(f"{rate:.1%}" for rate in rates.values()) + " |", flush=True)
    print(f"\n{simulations:,} simulations a row; {time.process_time():.0f} CPU-seconds.")


if __name__ == "__main__":
    main()
