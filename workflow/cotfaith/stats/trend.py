"""The slope of a score over steps, within units that are scored at several of them."""

import math
from collections.abc import Sequence

import numpy as np

from cotfaith.stats.differences import mean_difference, sign_flip
from cotfaith.stats.estimators import Precision
from cotfaith.stats.hypotheses import Tested
from cotfaith.stats.intervals import Interval, bootstrap_ratio, normal_quantile

# A unit's place between 0 and 1, its score there, and the score's weight.
Point = tuple[float, float, float]


def _products(points: Sequence[Point]) -> tuple[float, float]:
    """What a unit adds above and below the line of a regression with its own intercept."""
    place, score, weight = np.array(points).T
    centred = place - np.average(place, weights=weight)
    return float(weight @ (centred * score)), float(weight @ centred**2)


def paired_trend(items: Sequence[Sequence[Sequence[Point]]], precision: Precision) -> Tested:
    """The change from place 0 to 1. Items are independent, and each has one unit or several."""
    sums = np.array([np.sum([*map(_products, units)], 0) for units in items]).reshape(-1, 2)
    above, below = sums[sums[:, 1] > 1e-12].T
    if not len(above):
        return Tested()
    change = float(above.sum() / below.sum())
    drawn = bootstrap_ratio(above, below, precision.level, precision.seed)
    slopes = [[it] for it in np.clip(above / below, -1, 1)]
    score = mean_difference(slopes, precision) if drawn is None else None
    interval = drawn or (score.interval if score else None)
    limits = interval and (min(interval[0], change), max(interval[1], change))
    return Tested(change, sign_flip(above.tolist()), limits)


def unpaired_trend(points: Sequence[tuple[float, float, Interval]], level: float) -> Tested:
    """From finished estimates with their places. Those that share items make it cautious."""
    places, values = np.array([it[:2] for it in points]).T
    errors = np.array([high - low for *_, (low, high) in points]) / 2 / normal_quantile(level)
    centred = places - places.mean()
    change = float(centred @ values / (centred @ centred))
    error = float(np.linalg.norm(centred * errors) / (centred @ centred))
    if not error:
        return Tested(change)
    margin = normal_quantile(level) * error
    p = math.erfc(abs(change) / error / math.sqrt(2))
    return Tested(change, p, (change - margin, change + margin))
