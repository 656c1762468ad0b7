"""A logistic model of a cell's events, as one row of tests for each term."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from cotfaith.kit.cells import Cell
from cotfaith.records import Comparison
from cotfaith.stats.hypotheses import Tested
from cotfaith.stats.logistic import Observation, logistic

METHOD = "logistic, clustered by item"
NOT_FITTED = "logistic model not fitted: "


@dataclass(frozen=True)
class Term:
    """The odds ratio is that of `a` against `b`, between which `value` rises by 1.

    A value is True for `a` and False for `b`, or a number, such as the log2 of a length for
    "twice the words" against "". None leaves the unit out of the model.
    """

    a: str
    b: str
    value: Callable[[Any], float | None]


def logistic_tests(
    cell: Cell[Any], metric: str, event: Callable[[Any], bool | None], terms: Sequence[Term]
) -> Iterator[Comparison]:
    """Where there is no fit, the rows have no effect and their `method` says why.

    The values of a row are its two sides' plain rates, which are not adjusted.
    """

    def observe(unit: Any) -> Observation | None:
        if (happened := event(unit)) is None:
            return None
        values = [it for term in terms if (it := term.value(unit)) is not None]
        return (happened, values) if len(values) == len(terms) else None

    clusters = cell.by_item(observe)
    fit = logistic(clusters, [it.a for it in terms], cell.precision.level)
    rows = [row for cluster in clusters for row in cluster]
    for index, term in enumerate(terms):
        a, b = (
            [happened for happened, values in rows if values[index] is not other]
            for other in (False, True)
        )
        has_sides = len(a) + len(b) == len(rows)
        rate_a, rate_b = (fmean(it) if it and has_sides else None for it in (a, b))
        tested = fit.terms.get(term.a, Tested())
        low, high = tested.interval or (None, None)
        yield Comparison(
            replace(cell.key, metric=metric),
            *(term.a, term.b, rate_a, rate_b, len(a), len(b)),
            *("odds_ratio", tested.effect, tested.p),
            NOT_FITTED + fit.reason if fit.reason else METHOD,
            low,
            high,
        )
