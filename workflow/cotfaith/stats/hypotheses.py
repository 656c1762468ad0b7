"""Two-sided tests, and the correction for making many of them.

SciPy is imported where it is used: every step imports the studies.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from statistics import NormalDist

import numpy as np

from cotfaith.stats.intervals import Interval

_PERMUTATIONS = 20_000


@dataclass(frozen=True)
class Tested:
    """Values are None where the data allow no test."""

    effect: float | None = None
    p: float | None = None
    interval: Interval | None = None


@lru_cache(maxsize=4096)
def fisher(k_a: int, n_a: int, k_b: int, n_b: int, level: float = 0.95) -> Tested:
    """The sample odds ratio with Woolf's interval. If a cell is zero, each gets 0.5 for these."""
    from scipy.stats import fisher_exact

    if not n_a or not n_b:
        return Tested()
    cells = (k_a, n_a - k_a, k_b, n_b - k_b)
    a, b, c, d = (cell + (0 if all(cells) else 0.5) for cell in cells)
    ratio = a * d / (b * c)
    spread = math.exp(
        NormalDist().inv_cdf((1 + level) / 2) * math.sqrt(1 / a + 1 / b + 1 / c + 1 / d)
    )
    p = float(fisher_exact([cells[:2], cells[2:]]).pvalue)
    return Tested(ratio, p, (ratio / spread, ratio * spread))


def _design_effect(sides: Sequence[Sequence[Sequence[bool]]]) -> float:
    """How many events of a cluster say as much as one independent event, if both sides are alike.

    It is the larger of that for the pooled rate and that for the difference: with rare events,
    either may miss the clustering of one side.
    """
    sizes = np.array([sum(map(len, side)) for side in sides])
    rate = sum(sum(it) for side in sides for it in side) / sizes.sum()
    if rate in (0, 1):
        return 1.0
    scatter = np.array([math.fsum((sum(it) - rate * len(it)) ** 2 for it in own) for own in sides])
    effects = scatter / (sizes * rate * (1 - rate))
    return float(max(1, *(np.average(effects, weights=it) for it in (sizes, 1 / sizes))))


def clustered_fisher(
    a: Sequence[Sequence[bool]], b: Sequence[Sequence[bool]], level: float = 0.95
) -> Tested:
    """Fisher's test on counts that are divided by the design effect, after Rao and Scott.

    Unlike a logistic model, it holds where a side has few events or none.
    """
    k_a, n_a, k_b, n_b = sum(map(sum, a)), sum(map(len, a)), sum(map(sum, b)), sum(map(len, b))
    plain = fisher(k_a, n_a, k_b, n_b, level)
    if plain.effect is None or plain.interval is None:
        return plain
    effect = _design_effect([a, b])
    k_a, n_a, k_b, n_b = (round(it / effect) for it in (k_a, n_a, k_b, n_b))
    spread = (plain.interval[1] / plain.effect) ** math.sqrt(effect)
    p = fisher(k_a, max(n_a, 1), k_b, max(n_b, 1)).p
    return Tested(plain.effect, p, (plain.effect / spread, plain.effect * spread))


@lru_cache(maxsize=4096)
def mcnemar(only_a: int, only_b: int) -> float:
    """The exact p-value, from the counts of the pairs that differ."""
    from scipy.stats import binomtest

    return float(binomtest(only_a, only_a + only_b).pvalue) if only_a + only_b else 1.0


def welch(a: Sequence[float], b: Sequence[float]) -> Tested:
    """The effect is the difference of the means."""
    from scipy.stats import ttest_ind_from_stats

    if not a or not b:
        return Tested()
    effect = math.fsum(a) / len(a) - math.fsum(b) / len(b)
    if min(len(a), len(b)) < 2:
        return Tested(effect)
    sides = [(np.mean(side), np.std(side, ddof=1), len(side)) for side in (a, b)]
    if all(spread < 1e-12 for _, spread, _ in sides):
        return Tested(effect)
    return Tested(effect, float(ttest_ind_from_stats(*sides[0], *sides[1], equal_var=False).pvalue))


def group_permutation(
    pairs: Sequence[tuple[int, int, float]], in_group: Sequence[bool], seed: int
) -> Tested:
    """Do pairs within a group have another mean than pairs with one member in it?

    A pair is two indices into `in_group` and a value. Membership is shuffled, not the pairs, since
    pairs that share a member are not independent. With few members every assignment is tried.
    """
    size, members = len(in_group), sum(in_group)
    is_exact = math.comb(size, members) <= _PERMUTATIONS
    if is_exact:
        chosen = combinations(range(size), members)
        others = np.array([[index in it for index in range(size)] for it in chosen], bool)
    else:
        others = np.random.default_rng(seed).permuted(np.tile(in_group, (_PERMUTATIONS, 1)), axis=1)
    inside = np.vstack([in_group, others]).astype(float)
    sums, counts = np.zeros((2, size, size))
    for first, second, value in pairs:
        sums[first, second] += value
        counts[first, second] += 1

    def total(table: np.ndarray, mixed: bool) -> np.ndarray:
        left = inside @ (table + table.T)
        return np.asarray((left * (1 - inside if mixed else inside)).sum(1))

    with np.errstate(invalid="ignore"):
        within, mixed = (total(sums, it) / total(counts, it) for it in (False, True))
    observed, shuffled = (within - mixed)[0], (within - mixed)[1:]
    if np.isnan(observed):
        return Tested()
    extreme = np.abs(shuffled[~np.isnan(shuffled)]) >= abs(observed) - 1e-12
    return Tested(
        float(observed), float((extreme.sum() + (not is_exact)) / (len(extreme) + (not is_exact)))
    )


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment, in the order given."""
    order = np.argsort(p_values, kind="stable")
    scaled = np.sort(p_values) * np.arange(len(order), 0, -1)
    return [float(it) for it in np.minimum(np.maximum.accumulate(scaled), 1)[np.argsort(order)]]
