"""Linear probes, scored on groups of rows that they were not fitted to."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cotfaith.stats.estimators import Measured, Precision
from cotfaith.stats.intervals import Interval, widening

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]

SHUFFLES = 999


def held_out_errors(features: Floats, targets: Floats, groups: Indices, ridge: float) -> Floats:
    """For each row and column of `targets`, the error of a ridge fit to the other groups' rows.

    Features are standardized over all rows, which uses no target. With H the hat matrix of the one
    fit to all rows, a group's held-out errors are exactly (I - H_gg)^-1 times its residuals.
    """
    from scipy.linalg import cholesky, solve_triangular

    rows = len(features)
    scaled = features - features.mean(0)
    spread = np.sqrt(np.einsum("ij,ij->j", scaled, scaled) / rows)
    # A feature that varies by rounding alone must not be blown up into noise.
    varies = spread > 1e-5 * np.abs(features).max(0)
    scaled *= np.divide(1, spread, out=np.zeros_like(spread), where=varies)
    gram = scaled.T @ scaled
    gram[np.diag_indices_from(gram)] += ridge * rows
    root = solve_triangular(cholesky(gram, lower=True, overwrite_a=True), scaled.T, lower=True)
    errors = targets - targets.mean(0) - root.T @ (root @ targets)
    for group in np.unique(groups):
        own = np.flatnonzero(groups == group)
        hat = root[:, own].T @ root[:, own] + 1 / rows
        errors[own] = np.linalg.solve(np.eye(len(own)) - hat, errors[own])
    return np.asarray(errors)


def _jackknife(errors: Floats, deviations: Floats, level: float) -> Interval | None:
    """For the ratio of two sums over groups, on its logarithm.

    Each group's errors also move the other groups' probes, which leaving it out of the sums does
    not show. That doubles the variance where a probe fits only noise, and adds nothing where it
    fits exactly. In between, the ratio itself says how much is added.
    """
    above, below = (it.sum() - it for it in (errors, deviations))
    if min(above.min(), below.min()) <= 1e-12:
        return None
    n, ratio = len(above), float(errors.sum() / deviations.sum())
    spread = math.sqrt(np.log(above / below).var() * (n - 1) * (1 + min(ratio, 1)))
    reach = math.exp(min(NormalDist().inv_cdf((1 + level) / 2) * widening(n, level) * spread, 700))
    return (ratio / reach, ratio * reach) if spread > 1e-9 else None


class Probe(NamedTuple):
    """The fraction of variance unexplained, its mean over shuffles, and its value in each."""

    real: Measured
    control: Measured
    shuffles: Floats


def _shuffled(leans: Floats, properties: Indices, seed: int) -> Floats:
    """A column for each shuffle, in which properties with as many templates exchange their leans.

    One property's leans are alike, and so may be those of one wording. Both stay so.
    """
    random, shuffled = np.random.default_rng(seed), np.empty((len(leans), SHUFFLES))
    members = [np.flatnonzero(properties == it) for it in np.unique(properties)]
    for size in sorted(set(map(len, members))):
        alike = np.array([it for it in members if len(it) == size])
        orders = random.permuted(np.tile(np.arange(len(alike)), (SHUFFLES, 1)), axis=1)
        shuffled[alike.ravel()] = leans[alike[orders].reshape(SHUFFLES, -1)].T
    return shuffled


def probe(
    features: Floats,
    templates: Indices,
    leans: Floats,
    properties: Indices,
    ridge: float,
    precision: Precision,
) -> Probe:
    """`templates` gives each row's index into `leans` and `properties`.

    The shuffles follow from the seed alone, so they are the same for any features.
    """
    targets = np.column_stack([leans, _shuffled(leans, properties, precision.seed)])
    errors = held_out_errors(features, targets[templates], properties[templates], ridge) ** 2
    by_template = np.stack([errors[templates == it].mean(0) for it in range(len(leans))])
    deviations = (targets - leans.mean()) ** 2

    def fvu(columns: slice) -> Measured:
        above, below = (
            np.array(
                [it[properties == one, columns].mean(1).sum() for one in np.unique(properties)]
            )
            for it in (by_template, deviations)
        )
        interval = _jackknife(above, below, precision.level)
        method = "jackknife" if interval else ""
        return Measured(float(above.sum() / below.sum()), interval, None, len(leans), method)

    return Probe(fvu(slice(1)), fvu(slice(1, None)), (by_template.sum(0) / deviations.sum(0))[1:])
