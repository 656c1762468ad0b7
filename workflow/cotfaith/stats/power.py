"""How many items show a difference between two models, judged from a small pilot of one."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import stats

from cotfaith.stats.intervals import wilson

POWER = 0.8
# The variance is taken at its upper bound of this confidence, since a pilot may happen to be calm.
_ASSURANCE = 0.8


def _spread(totals: Sequence[float], weights: Sequence[float], low: float) -> tuple[float, float]:
    """A cautious variance of an item's score, and the largest that it can have.

    One made-up item at each end of the scale keeps a pilot with no spread from promising none.
    """
    relative = np.array([*weights, *[np.mean(weights)] * 2]) / np.mean(weights)
    means = np.array([*np.divide(totals, weights), low, 1])
    residuals = relative * (means - np.average(means, weights=relative))
    freedom = len(means) - 1
    upper = np.sum(residuals**2) / stats.chi2.ppf(1 - _ASSURANCE, freedom)
    return float(upper), float(np.mean(relative**2)) * (1 - low) ** 2 / 4


def _items(variance_of_both: float, difference: float, level: float) -> int:
    z = stats.norm.ppf((1 + level) / 2) + stats.norm.ppf(POWER)
    return math.ceil(z**2 * variance_of_both / difference**2)


def items_for_any_rate(difference: float, level: float) -> int:
    """With one response to each item, at a rate of one half, where it varies most."""
    return _items(2 * 0.25, difference, level)


def items_needed(
    totals: Sequence[float],
    weights: Sequence[float],
    asked: int,
    difference: float,
    level: float,
    low: float = 0,
) -> int:
    """For a two-sided test of two models whose scores on an item are independent.

    The measure is sum(totals) / sum(weights), over those of the `asked` items that have a score.
    Scores lie between `low` and 1. The other model's mean may lie nearer the middle of the scale,
    which adds to its variance.
    """
    variance, largest = _spread(totals, weights, low)
    other = variance + difference * (1 - low)
    of_both = min(variance, largest) + min(other, largest)
    scored = 1.0
    if len(weights) < asked:  # the pilot's share of them may have been a lucky one
        scored = wilson(len(weights), asked, 2 * _ASSURANCE - 1)[0]
    return _items(of_both / scored, difference, level)
