"""A value with the interval that suits it. Observations come in clusters, one for each item."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cotfaith.stats.intervals import Interval, bootstrap_ratio, percentiles, tango, widening, wilson
from cotfaith.stats.resampling import resampled_medians

# Fewer items than this with an event, or without one, say too little about how alike samples are.
RARE = 10

Paired = Sequence[Sequence[tuple[bool, bool]]]


@dataclass(frozen=True)
class Precision:
    level: float = 0.95
    seed: int = 0


@dataclass(frozen=True)
class Measured:
    """With nothing to measure, the value is None and never 0."""

    value: float | None
    interval: Interval | None
    k: int | None
    n: int
    method: str


def _bootstrap(
    numerators: Sequence[float], denominators: Sequence[float], precision: Precision
) -> Interval | None:
    above, below = np.array(numerators, float), np.array(denominators, float)
    return bootstrap_ratio(above, below, precision.level, precision.seed)


def _union(a: Interval, b: Interval) -> Interval:
    return min(a[0], b[0]), max(a[1], b[1])


def _is_rare(clusters: Sequence[Sequence[float]]) -> bool:
    above_0, below_1 = map(any, clusters), (any(value < 1 for value in it) for it in clusters)
    return min(sum(above_0), sum(below_1)) < RARE


def effective_size(clusters: Sequence[Sequence[float]], level: float) -> float:
    """How many independent values between 0 and 1 say as much of their mean.

    As in Korn and Graubard (1998), it is less where the clusters that it is estimated from are few.
    """
    n = sum(map(len, clusters))
    if n == len(clusters) or _is_rare(clusters):
        return len(clusters)
    mean = math.fsum(map(math.fsum, clusters)) / n
    scatter = math.fsum((math.fsum(it) - mean * len(it)) ** 2 for it in clusters)
    scatter *= widening(len(clusters), level) ** 2
    return min(n, n * n * mean * (1 - mean) / scatter) if scatter > 1e-12 else n


def _with_score(
    clusters: Sequence[Sequence[float]], precision: Precision, size: float | None
) -> Measured:
    """The mean with the bootstrap's interval, widened to Wilson's for `size` values if given."""
    sums, sizes = [math.fsum(cluster) for cluster in clusters], [len(c) for c in clusters]
    n = sum(sizes)
    value, interval = math.fsum(sums) / n, _bootstrap(sums, sizes, precision)
    if interval is None:
        # All items agree, so the bootstrap has no width. More items might still have differed.
        score = wilson(value * len(sums), len(sums), precision.level)
        return Measured(value, score, None, n, "wilson")
    if size is None:
        return Measured(value, interval, None, n, "bootstrap")
    score = wilson(value * size, size, precision.level)
    return Measured(value, _union(interval, score), None, n, "bootstrap+wilson")


def mean_share(clusters: Sequence[Sequence[float]], precision: Precision) -> Measured:
    """The mean of values between 0 and 1."""
    if not any(clusters):
        return Measured(None, None, None, 0, "")
    # With rare events the bootstrap is too narrow: one event would give less width than none.
    return _with_score(clusters, precision, len(clusters) if _is_rare(clusters) else None)


def rate(clusters: Sequence[Sequence[bool]], precision: Precision) -> Measured:
    k, n = sum(map(sum, clusters)), sum(map(len, clusters))
    if not n:
        return Measured(None, None, 0, 0, "")
    if n == len(clusters):
        return Measured(k / n, wilson(k, n, precision.level), k, n, "wilson")
    return replace(_with_score(clusters, precision, effective_size(clusters, precision.level)), k=k)


def drop(clusters: Paired, precision: Precision) -> Measured:
    """The rate of the first of each pair less that of the second."""
    pairs = [pair for cluster in clusters for pair in cluster]
    n = len(pairs)
    if not n:
        return Measured(None, None, None, 0, "")
    lost, gained = pairs.count((True, False)), pairs.count((False, True))
    value, score = (lost - gained) / n, tango(lost, gained, n, precision.level)
    if n == len(clusters):
        return Measured(value, score, None, n, "tango")
    changes = [sum(first - second for first, second in cluster) for cluster in clusters]
    if interval := _bootstrap(changes, [len(cluster) for cluster in clusters], precision):
        # The bootstrap is too narrow for rare changes, and the score interval for alike samples.
        return Measured(value, _union(interval, score), None, n, "bootstrap+tango")
    share = len(clusters) / n
    score = tango(lost * share, gained * share, len(clusters), precision.level)
    return Measured(value, score, None, n, "tango")


def relative_drop(clusters: Paired, precision: Precision) -> Measured:
    """The drop as a share of the first rate."""
    firsts = [sum(first for first, _ in cluster) for cluster in clusters]
    changes = [sum(first - second for first, second in cluster) for cluster in clusters]
    absolute = drop(clusters, precision)
    if not sum(firsts) or absolute.interval is None:
        return Measured(None, None, None, absolute.n, "")
    value = sum(changes) / sum(firsts)
    low, high = (limit * absolute.n / sum(firsts) for limit in absolute.interval)
    score, method = (low, min(high, 1.0)), "tango"
    if value == 1:
        right = sum(map(bool, firsts))
        score, method = wilson(right, right, precision.level), "wilson"
    interval = _bootstrap(changes, firsts, precision)
    if interval is None:
        return Measured(value, score, None, absolute.n, method)
    if sum(map(bool, changes)) < RARE:
        return Measured(value, _union(interval, score), None, absolute.n, f"bootstrap+{method}")
    return Measured(value, interval, None, absolute.n, "bootstrap")


def product(first: Measured, second: Measured) -> Measured:
    """Two independent rates multiplied. The interval is recovered from theirs (MOVER)."""
    if first.value is None or second.value is None or not (first.interval and second.interval):
        return Measured(None, None, None, first.n, "")
    a, b = first.value, second.value
    (a_low, a_high), (b_low, b_high) = first.interval, second.interval
    below = math.hypot((a - a_low) * b, (b - b_low) * a)
    above = math.hypot((a_high - a) * b, (b_high - b) * a)
    limits = max(a * b - below, a_low * b_low), min(a * b + above, 1.0)
    return Measured(a * b, limits, None, first.n, "mover")


def median(clusters: Sequence[Sequence[float]], precision: Precision) -> Measured:
    """Of whole numbers, so an interval is never narrower than their rounding."""
    values = np.array([value for cluster in clusters for value in cluster], float)
    if not len(values):
        return Measured(None, None, None, 0, "")
    value = float(np.median(values))
    if 2 * 0.5 ** len(clusters) > 1 - precision.level:  # even their whole range misses too often
        return Measured(value, None, None, len(values), "")
    medians = resampled_medians([list(it) for it in clusters], precision.seed)
    low, high = percentiles(medians, len(clusters), precision.level) or (value, value)
    limits = float(min(low, value - 0.5)), float(max(high, value + 0.5))
    return Measured(value, limits, None, len(values), "bootstrap")
