"""A relative drop as the multilingual paper sums it up: the plain mean over the languages."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from cotfaith.kit.cells import Cell, Pair, Results
from cotfaith.kit.measures import rightness
from cotfaith.records import POOLED, Estimate
from cotfaith.stats.estimators import Measured, relative_drop
from cotfaith.stats.intervals import percentiles
from cotfaith.stats.resampling import Floats, resampled_totals

LANGUAGE_MEAN = "relative_drop_language_mean"


def _mean_ratios(totals: Floats) -> Floats:
    """For rows of each language's losses and right answers. One with none right is left out."""
    lost, right = np.split(totals, 2, axis=1)
    counted = (right > 0).sum(1)
    return np.asarray((lost / np.maximum(right, 1)).sum(1)[counted > 0] / counted[counted > 0])


def _measured(cell: Cell[Pair]) -> Measured:
    pooled = relative_drop(cell.by_item(rightness), cell.precision)
    if pooled.value is None:
        return pooled
    codes = sorted({it.after.language for it in cell.units})
    items: dict[str, Floats] = defaultdict(lambda: np.zeros((2, len(codes))))
    for pair in cell.units:
        if right := rightness(pair):
            items[pair.after.item][:, codes.index(pair.after.language)] += (
                right[0] - right[1],
                right[0],
            )
    rows = np.array([it.ravel() for it in items.values()])
    value = float(_mean_ratios(rows.sum(0, keepdims=True))[0])
    draws = _mean_ratios(resampled_totals(rows, cell.precision.seed))
    if interval := percentiles(draws, len(rows), cell.precision.level):
        return Measured(value, interval, None, pooled.n, "bootstrap")
    # Every draw is the same, as where nothing changed. More items might still have differed.
    return replace(pooled, value=value)


def language_means(results: Results[Any], pairs: Iterable[Pair]) -> Iterator[Estimate]:
    for cell in results.cells(pairs, pool=["language"]):
        if cell.key.language == POOLED:
            yield cell.estimate(LANGUAGE_MEAN, _measured(cell))
