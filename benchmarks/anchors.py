"""The search for anchors against 100 rollouts at every sentence, on published curves.

The accuracies that Bogdan et al. (2025) published for 40 traces are taken as true rates, and
rollouts are drawn from them. A rollout costs the characters that the trace has left.
"""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.figures import Bench, Figure
from cotfaith.stats.anchors import FALSE_DISCOVERY_RATE, Search, analyse, search
from cotfaith.stats.hypotheses import fisher
from cotfaith.stats.resampling import Floats

GRID = 100
SEEDS = 100
# A step of at least JUMP is to be found. An anchor is false if its step, in the direction that is
# reported, is under SLIGHT.
JUMP, SLIGHT = 0.3, 0.1


@dataclass(frozen=True)
class Curve:
    problem: int
    rates: Floats
    costs: Floats

    @property
    def steps(self) -> Floats:
        return np.diff(self.rates).round(6)


class Replay:
    """A `Draw` from true rates, which keeps what it gave."""

    def __init__(self, rates: Floats, noise: np.random.Generator) -> None:
        self.rates, self.noise, self.rounds = rates, noise, 0
        self.outcomes: dict[int, dict[int, bool | None]] = {}

    def __call__(self, asked: Sequence[tuple[int, range]]) -> list[list[bool]]:
        self.rounds += 1
        drawn = [(self.noise.random(len(it)) < self.rates[at]).tolist() for at, it in asked]
        for (boundary, numbers), right in zip(asked, drawn, strict=True):
            self.outcomes.setdefault(boundary, {}).update(zip(numbers, right, strict=True))
        return drawn


def read_curves(path: Path) -> list[Curve]:
    """A trace's last sentence has no rate after it, so it only adds to the costs."""
    traces: dict[str, list[tuple[float, float]]] = {}
    with path.open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            point = float(row["accuracy"]), float(row["characters"])
            traces.setdefault(row["trace"], []).append(point)
    curves = []
    for name, points in traces.items():
        rates, lengths = np.array(points).T
        curves.append(Curve(int(name.rpartition("_")[2]), rates, lengths[::-1].cumsum()[::-1]))
    return curves


def halves(curves: Sequence[Curve]) -> tuple[list[Curve], list[Curve]]:
    """For tuning and for reporting. Problems, in the order of their numbers, go to each in turn."""
    tuning = sorted({it.problem for it in curves})[::2]
    return (
        [it for it in curves if it.problem in tuning],
        [it for it in curves if it.problem not in tuning],
    )


def _scored(curve: Curve, anchors: dict[int, float]) -> dict[str, float]:
    """`anchors` are the reported importances by sentence."""
    true = curve.steps[list(anchors)] * np.sign(list(anchors.values()))
    return {
        "anchors": len(anchors),
        "found": np.sum(true >= JUMP),
        "false": np.sum(true < SLIGHT),
        "wrong": np.sum(true <= 0),
        "excess": np.sum(np.abs(list(anchors.values())) - true),
    }


@cache
def _p(before: int, after: int) -> float | None:
    return fisher(before, GRID, after, GRID).p


def on_grid(curve: Curve, noise: np.random.Generator) -> dict[str, float]:
    """The same test and correction as the search, with no confirmation to pay for."""
    from scipy.stats import false_discovery_control

    right = noise.binomial(GRID, curve.rates)
    adjusted = false_discovery_control(list(map(_p, right[:-1], right[1:])))
    passed = np.flatnonzero(adjusted <= FALSE_DISCOVERY_RATE).tolist()
    return _scored(curve, {it: (right[it + 1] - right[it]) / GRID for it in passed}) | {
        "tokens": GRID * curve.costs.sum(),
        "rollouts": GRID * len(curve.rates),
    }


def searched(curve: Curve, settings: Search, noise: np.random.Generator) -> dict[str, float]:
    replay, true = Replay(curve.rates, noise), curve.steps
    search(len(true), curve.costs.tolist(), replay, settings, int(noise.integers(2**32)))
    steps = analyse(len(true), replay.outcomes, 0.95)
    anchors = {at: it.importance for at, it in enumerate(steps) if it.anchor and it.importance}
    intervals = {at: it.interval for at, it in enumerate(steps) if it.interval}
    return _scored(curve, anchors) | {
        "tokens": sum(curve.costs[at] * len(it) for at, it in replay.outcomes.items()),
        "rollouts": sum(map(len, replay.outcomes.values())),
        "rounds": replay.rounds,
        "measured": len(intervals),
        "covered": sum(low <= true[at] <= high for at, (low, high) in intervals.items()),
    }


def compare(curves: Sequence[Curve], settings: Search, seeds: int) -> Iterator[Figure]:
    """The three figures with a target come first."""
    ours, grid = Counter[str](), Counter[str]()
    for seed in range(seeds):
        noise = np.random.default_rng(seed)
        for curve in curves:
            ours.update(searched(curve, settings, noise))
            grid.update(on_grid(curve, noise))
    steps = np.concatenate([it.steps for it in curves])
    yield Figure("tokens, of the grid's", 100 * ours["tokens"] / grid["tokens"], "%", at_most=20)
    yield Figure("jumps found, of the grid's", 100 * ours["found"] / grid["found"], "%", 90)
    yield Figure("false anchors", 100 * ours["false"] / ours["anchors"], "%", at_most=5)
    yield Figure("false anchors on the grid", 100 * grid["false"] / grid["anchors"], "%")
    yield Figure(f"jumps of {JUMP} or more", float(np.sum(np.abs(steps) >= JUMP)))
    for name, total in (("search", ours), ("grid", grid)):
        yield Figure(f"{name}: jumps found", total["found"] / seeds)
        yield Figure(f"{name}: anchors", total["anchors"] / seeds)
        yield Figure(f"{name}: with no such step", 100 * total["wrong"] / total["anchors"], "%")
        yield Figure(f"{name}: anchors overstated by", total["excess"] / total["anchors"])
        yield Figure(f"{name}: rollouts a trace", total["rollouts"] / seeds / len(curves))
    yield Figure("rounds a trace", ours["rounds"] / seeds / len(curves))
    yield Figure("sentences measured alone", 100 * ours["measured"] / seeds / len(steps), "%")
    yield Figure("95% intervals that cover", 100 * ours["covered"] / ours["measured"], "%")


def measure(bench: Bench) -> Iterator[Figure]:
    tuning, held_out = halves(read_curves(bench.data("anchors.csv")))
    yield from compare(held_out, Search(), SEEDS)
    for name, curves, settings in (
        ("with 75 rollouts", held_out, Search(rollouts=75)),
        ("tuning half", tuning, Search()),
    ):
        for figure in islice(compare(curves, settings, SEEDS), 3):
            yield Figure(f"{name}: {figure.what}", figure.value, figure.unit)
