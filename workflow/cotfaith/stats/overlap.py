"""How far the items that are right in two languages overlap, and how far they would by chance.

An overlap is the intersection over the union. It is NaN where the union is empty.
"""

import numpy as np
from numpy.typing import NDArray

from cotfaith.stats.resampling import Floats

Bools = NDArray[np.bool_]

_WARM_UP, _DRAWS, _FITTING_STEPS = 10, 100, 50


def _over(above: Floats, below: Floats, otherwise: float = np.nan) -> Floats:
    return np.divide(above, below, out=np.full(above.shape, otherwise, float), where=below > 0)


def overlaps(right: Bools, known: Bools) -> Floats:
    """A row is a language and a column an item. Two rows are compared where both are `known`."""
    hits = (right & known).astype(float)
    both, own = hits @ hits.T, hits @ known.T.astype(float)
    return _over(both, own + own.T - both)


def chance_overlaps(right: Bools, known: Bools, seed: int) -> Floats:
    """The mean of `overlaps` over tables with the same totals for every language and item.

    The next table is drawn by pairing the languages off, and shuffling which of two is right among
    the items on which they differ.
    """
    random, table, drawn = np.random.default_rng(seed), right.copy(), []
    for _ in range(_WARM_UP + _DRAWS):
        order = random.permutation(len(table))
        for a, b in zip(order[::2], order[1::2], strict=False):
            differ = np.flatnonzero((table[a] != table[b]) & known[a] & known[b])
            table[a, differ] = shuffled = random.permutation(table[a, differ])
            table[b, differ] = ~shuffled
        drawn.append(overlaps(table, known))
    kept = np.array(drawn[_WARM_UP:])
    return _over(np.nansum(kept, 0), np.isfinite(kept).sum(0))


def swap_overlaps(counts: Floats) -> Floats:
    """Of the items right before and after a swap, for each prompt's and trace's language.

    The axes of `counts` are those two, then whether the prompt's own response was right, whether
    the trace's was, and whether the answer after the swap is.
    """
    outcomes = counts.sum(3)
    both = outcomes[..., 1, 1]
    return _over(both, both + outcomes[..., 1, 0] + outcomes[..., 0, 1])


def chance_swap_overlaps(counts: Floats) -> Floats:
    """`swap_overlaps` if a swap's outcome hung on each language, but not on the two together.

    For each way in which the two responses were right, this is a logistic model with a term for
    the prompt's language and one for the trace's, fitted by scaling to the totals in turn.
    """
    fitted = np.ones(counts.shape)
    totals = {axis: counts.sum(axis, keepdims=True) for axis in (0, 1, 4)}
    for _ in range(_FITTING_STEPS):
        for axis, wanted in totals.items():
            fitted *= _over(wanted, fitted.sum(axis, keepdims=True), 0)
    return swap_overlaps(fitted)


def beyond_accuracy(values: Floats, first: Floats, second: Floats) -> Floats:
    """What the sum and the product of two languages' accuracies leave of each pair's value."""
    terms = np.column_stack([np.ones(len(values)), first + second, first * second])
    # Rounded, or a permutation test would find a pattern in the error of a perfect fit.
    return np.asarray(values - terms @ np.linalg.lstsq(terms, values, rcond=None)[0]).round(9)
