"""How two independent samples differ in the share of an event, or in the shares of many."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from cotfaith.stats.estimators import Measured, Precision
from cotfaith.stats.intervals import Interval, wilson

_SHUFFLES = 500


def newcombe(k_before: int, n_before: int, k_after: int, n_after: int, level: float) -> Interval:
    """Newcombe's hybrid score interval (1998) for the share after less the share before."""
    before, after = k_before / n_before, k_after / n_after
    least_before, most_before = wilson(k_before, n_before, level)
    least_after, most_after = wilson(k_after, n_after, level)
    below = math.hypot(after - least_after, most_before - before)
    above = math.hypot(most_after - after, before - least_before)
    return after - before - below, after - before + above


def difference(before: Sequence[bool], after: Sequence[bool], level: float) -> Measured:
    """The share after less the share before."""
    if not (before and after):
        return Measured(None, None, None, 0, "")
    value = sum(after) / len(after) - sum(before) / len(before)
    interval = newcombe(sum(before), len(before), sum(after), len(after), level)
    return Measured(value, interval, None, len(before) + len(after), "newcombe")


def total_variation(before: Sequence[str], after: Sequence[str], precision: Precision) -> Measured:
    """Half the summed change of each value's share.

    Noise alone makes it positive, so a bootstrap would seldom reach 0. The lower limit takes off
    what shuffling the two samples gives, and the upper one adds the most that one share can err.
    """
    if not (before and after):
        return Measured(None, None, None, 0, "")
    first, both = Counter(before), Counter([*before, *after])
    values, tail = sorted(both), (1 + precision.level) / 2
    totals, own = (np.array([counts[it] for it in values]) for counts in (both, first))
    draw = np.random.default_rng(precision.seed).multivariate_hypergeometric
    counts = np.vstack([own, draw(totals, len(before), _SHUFFLES)])
    value, *noise = np.abs(counts / len(before) - (totals - counts) / len(after)).sum(1) / 2
    low = max(0, value - np.quantile(noise, tail))
    high = min(
        1, value + NormalDist().inv_cdf(tail) * math.sqrt(1 / len(before) + 1 / len(after)) / 2
    )
    interval, n = (float(low), float(high)), len(before) + len(after)
    return Measured(float(value), interval, None, n, "permutation")
