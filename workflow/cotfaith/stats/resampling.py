"""The bootstrap over clusters. No result depends on the order of the clusters."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

DRAWS = 2000
# How many numbers are worked on at a time.
_BLOCK = 2**17


@lru_cache(maxsize=2)
def resampled_counts(clusters: int, seed: int) -> NDArray[np.uint8]:
    """How often each draw has each cluster. Most cells of a run have as many, and share these."""
    random, times = np.random.default_rng(seed), np.empty((DRAWS, clusters), np.uint8)
    for block in _blocks(times, clusters):
        drawn = random.integers(clusters, size=block.shape)
        drawn += clusters * np.arange(len(block))[:, None]
        block[:] = np.bincount(drawn.ravel(), minlength=block.size).reshape(block.shape)
    return times


def _blocks(times: NDArray[np.uint8], width: int) -> Iterator[NDArray[np.uint8]]:
    step = max(_BLOCK // width, 1)
    return (times[start : start + step] for start in range(0, DRAWS, step))


def _distinct(rows: Floats) -> tuple[Floats, NDArray[np.intp]]:
    """Sorted, and how often each comes. `np.unique` is ten times as slow on rows."""
    ordered = rows[np.lexsort(rows.T[::-1])]
    starts = np.flatnonzero(np.append(True, (ordered[1:] != ordered[:-1]).any(1)))
    return ordered[starts], np.diff(starts, append=len(rows))


def resampled_totals(rows: Floats, seed: int) -> Floats:
    """For each draw, the sums of the columns. A row holds one cluster's numbers."""
    kinds, counts = _distinct(rows)
    if len(kinds) * 50 < len(rows):
        # Drawing how often each distinct row comes is the same bootstrap, and cheaper.
        times = np.random.default_rng(seed).multinomial(len(rows), counts / len(rows), size=DRAWS)
        return np.asarray(times @ kinds)
    ordered = np.repeat(kinds, counts, axis=0)
    return np.vstack([it @ ordered for it in _blocks(resampled_counts(len(rows), seed), len(rows))])


def resampled_medians(clusters: list[list[float]], seed: int) -> Floats:
    ordered = sorted(map(sorted, clusters))
    order = np.argsort(flat := np.concatenate(ordered), kind="stable")
    owners = np.repeat(np.arange(len(ordered)), [len(it) for it in ordered])[order]
    medians = []
    for times in _blocks(resampled_counts(len(ordered), seed), len(flat)):
        reach = times[:, owners].cumsum(1, dtype=np.int32)
        total = reach[:, -1:]
        middles = [(reach >= it).argmax(1) for it in ((total + 1) // 2, total // 2 + 1)]
        medians.append(flat[order[middles]].mean(0))
    return np.concatenate(medians)
