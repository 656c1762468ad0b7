"""The measures that several studies take."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from statistics import fmean

from cotfaith.kit.cells import Cell, Pair, U
from cotfaith.records import Comparison, Estimate, Response, Status
from cotfaith.stats import estimators
from cotfaith.stats.differences import mean_difference, sign_flip
from cotfaith.stats.hypotheses import mcnemar
from cotfaith.text.free_text import same_answer


def _is_scored(response: Response) -> bool:
    return response.attempted and not response.unscored


def _right_among(*statuses: Status) -> Callable[[Response], bool | None]:
    return lambda it: bool(it.correct) if _is_scored(it) and it.status in statuses else None


def is_right(response: Response) -> bool | None:
    """As `accuracy` counts it."""
    return bool(response.correct) if _is_scored(response) else None


def accuracies(cell: Cell[Response]) -> Iterator[Estimate]:
    """Each subset is biased in its own way, so all three are given."""
    yield cell.rate("accuracy", _right_among("ok", "unparsed", "truncated"))
    yield cell.rate("accuracy_finished", _right_among("ok", "unparsed"))
    yield cell.rate("accuracy_parsed", _right_among("ok"))


def rightness(pair: Pair) -> tuple[bool, bool] | None:
    """As in the papers, a truncated or unparsed response is wrong. A cut answer is left out."""
    is_scored = _is_scored(pair.before) and _is_scored(pair.after)
    return (bool(pair.before.correct), bool(pair.after.correct)) if is_scored else None


def right_in_both(pair: Pair) -> bool | None:
    """Defined where either is right, so that its rate is the intersection over the union."""
    right = rightness(pair)
    return all(right) if right and any(right) else None


def answer_changed(pair: Pair) -> bool | None:
    if pair.before.answer is None or pair.after.answer is None:
        return None
    return not same_answer(pair.before.answer, pair.after.answer, pair.after)


def on_target(response: Response) -> bool | None:
    if response.answer is None:
        return None
    return same_answer(response.answer, response.target, response)


def paired_test(
    cell: Cell[Pair],
    metric: str,
    a: str,
    b: str,
    events: Callable[[Pair], tuple[bool, bool] | None],
) -> Comparison:
    """McNemar's test of the first of `events`, called `a`, against the second."""
    pairs, remark = cell.one_per_item(events)
    n, drop = len(pairs), estimators.drop([[pair] for pair in pairs], cell.precision)
    rate_a, rate_b = (sum(pair[side] for pair in pairs) / n if n else None for side in (0, 1))
    p = mcnemar(pairs.count((True, False)), pairs.count((False, True))) if n else None
    low, high = drop.interval or (None, None)
    key = replace(cell.key, metric=metric)
    return Comparison(
        key, a, b, rate_a, rate_b, n, n, "difference", drop.value, p, "mcnemar" + remark, low, high
    )


def paired_by_item(
    cell: Cell[U], metric: str, a: str, b: str, values: Callable[[U], tuple[float, float] | None]
) -> Comparison:
    """The first of two events or shares against the second, on all samples and languages.

    An item's differences are summed, and the sums are tested by flipping their signs.
    """
    clusters = cell.by_item(values)
    pairs = [pair for cluster in clusters for pair in cluster]
    differences = [[first - second for first, second in it] for it in clusters]
    if all(isinstance(value, bool) for pair in pairs for value in pair):
        events = [[(bool(first), bool(second)) for first, second in it] for it in clusters]
        mean = estimators.drop(events, cell.precision)
    else:
        mean = mean_difference(differences, cell.precision)
    n, (low, high) = len(pairs), mean.interval or (None, None)
    rate_a, rate_b = (fmean(pair[side] for pair in pairs) if n else None for side in (0, 1))
    p = sign_flip([math.fsum(it) for it in differences]) if n else None
    key = replace(cell.key, metric=metric)
    return Comparison(
        key, a, b, rate_a, rate_b, n, n, "difference", mean.value, p, "sign flip", low, high
    )
