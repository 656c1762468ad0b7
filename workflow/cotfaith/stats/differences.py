"""Differences between paired values that need not be events, and between finished estimates."""

import math
from collections.abc import Sequence
from itertools import product
from statistics import NormalDist

import numpy as np

from cotfaith.stats.estimators import RARE, Measured, Precision
from cotfaith.stats.hypotheses import mcnemar
from cotfaith.stats.intervals import Interval, bootstrap_ratio, tango

_MOST_ENUMERATED = 12


def mean_difference(clusters: Sequence[Sequence[float]], precision: Precision) -> Measured:
    """The mean of differences of shares. Few items that differ widen it to a score interval."""
    n = sum(map(len, clusters))
    if not n:
        return Measured(None, None, None, 0, "")
    sums, sizes = np.array([*map(math.fsum, clusters)]), np.array([*map(len, clusters)], float)
    value = math.fsum(sums) / n
    drawn = bootstrap_ratio(sums, sizes, precision.level, precision.seed)
    fewer, more = sorted([(sums > 0).sum(), (sums < 0).sum()])
    if drawn and (fewer >= RARE or more >= 5 * RARE):
        return Measured(value, drawn, None, n, "bootstrap")
    gains, losses = (math.fsum(np.maximum(it, 0)) * len(clusters) / n for it in (sums, -sums))
    # Tango's interval ends at 1, and a difference of two differences can reach 2.
    step = max(1.0, *(abs(it) for cluster in clusters for it in cluster))
    low, high = (it * step for it in tango(gains / step, losses / step, len(sums), precision.level))
    if drawn is None:
        return Measured(value, (low, high), None, n, "tango")
    return Measured(value, (min(low, drawn[0]), max(high, drawn[1])), None, n, "bootstrap+tango")


def sign_flip(totals: Sequence[float]) -> float:
    """The two-sided p of a sum of independent differences, each as likely to have either sign.

    For differences of one size this is McNemar's exact test. Of many sizes, a few are enumerated,
    and more take the normal approximation with a continuity correction.
    """
    sizes = np.array([abs(it) for it in totals if abs(it) > 1e-12])
    observed = abs(math.fsum(totals))
    if not len(sizes) or np.ptp(sizes) < 1e-12:
        return mcnemar(sum(it > 1e-12 for it in totals), sum(it < -1e-12 for it in totals))
    if len(sizes) <= _MOST_ENUMERATED:
        flipped = np.array(list(product((-1, 1), repeat=len(sizes)))) @ sizes
        return float(np.mean(np.abs(flipped) >= observed - 1e-12))
    return math.erfc(max(observed - sizes.min(), 0) / math.sqrt(2 * (sizes @ sizes)))


def any_differ(estimates: Sequence[tuple[float, Interval]], level: float) -> bool:
    """Whether two of several values lie further apart than their intervals at `level` allow.

    Bonferroni's correction runs over all pairs. Values that share items make this cautious.
    """
    if len(estimates) < 2:
        return False
    values, lows, highs = np.array([(value, *limits) for value, limits in estimates]).T
    normal, pairs = NormalDist(), math.comb(len(values), 2)
    scale = normal.inv_cdf(1 - (1 - level) / 2 / pairs) / normal.inv_cdf((1 + level) / 2)
    allowed = scale * np.hypot((values - lows)[:, None], (highs - values)[None, :])
    return bool((values[:, None] - values[None, :] > allowed + 1e-12).any())
