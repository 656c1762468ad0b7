"""Confidence intervals for proportions, paired differences and ratios of sums."""

import math
from functools import cache, lru_cache
from statistics import NormalDist

import numpy as np

from cotfaith.stats.resampling import Floats, resampled_totals

Interval = tuple[float, float]


def normal_quantile(level: float) -> float:
    """How many standard errors reach to either end of an interval."""
    return NormalDist().inv_cdf((1 + level) / 2)


def wilson(k: float, n: float, level: float = 0.95) -> Interval:
    """Wilson's score interval (1927). `k` and `n` need not be whole."""
    z = normal_quantile(level)
    centre = (k + z * z / 2) / (n + z * z)
    half = z * math.sqrt(k * (n - k) / n + z * z / 4) / (n + z * z)
    return 0.0 if k == 0 else centre - half, 1.0 if k == n else centre + half


@lru_cache(maxsize=4096)
def tango(gains: float, losses: float, n: float, level: float = 0.95) -> Interval:
    """Tango's score interval (1998) for the paired difference (gains - losses) / n."""

    def is_inside(delta: float) -> bool:
        b = -gains - losses + (2 * n - gains + losses) * delta
        c = -losses * delta * (1 - delta)
        loss_rate = (math.sqrt(max(b * b - 8 * n * c, 0)) - b) / (4 * n)
        variance = n * (2 * loss_rate + delta * (1 - delta))
        return (gains - losses - n * delta) ** 2 <= z * z * variance

    def limit(outside: float) -> float:
        inside = (gains - losses) / n
        for _ in range(50):
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if is_inside(middle) else (inside, middle)
        return inside

    z = normal_quantile(level)
    return limit(-1.0), limit(1.0)


@cache
def widening(clusters: int, level: float) -> float:
    """By what a spread must grow that was itself estimated from so few clusters."""
    from scipy.special import stdtrit

    freedom = max(clusters - 1, 1)
    return (
        math.sqrt(1 + 1 / freedom)
        * float(stdtrit(freedom, (1 + level) / 2))
        / normal_quantile(level)
    )


def percentiles(draws: Floats, clusters: int, level: float) -> Interval | None:
    """Hesterberg's expanded percentile interval (2015), or None if the draws do not vary."""
    tail = NormalDist().cdf(-normal_quantile(level) * widening(clusters, level))
    low, high = np.quantile(draws, [tail, 1 - tail])
    return (float(low), float(high)) if high - low > 1e-9 else None


def bootstrap_ratio(
    numerators: Floats, denominators: Floats, level: float, seed: int
) -> Interval | None:
    """For sum(numerators) / sum(denominators), with one entry per cluster."""
    above, below = resampled_totals(np.stack([numerators, denominators], 1), seed).T
    return percentiles(above[below > 0] / below[below > 0], len(numerators), level)
