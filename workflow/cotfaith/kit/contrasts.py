"""Tests of a rate between two cells, such as those of two models."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations
from operator import attrgetter
from statistics import fmean
from typing import Any, TypeVar

from cotfaith.kit.cells import Cell, Pair
from cotfaith.kit.measures import paired_by_item, paired_test
from cotfaith.records import POOLED, Comparison, Key, Response
from cotfaith.stats.hypotheses import Tested, clustered_fisher, fisher

Event = Callable[[Any], bool | None]
Events = Callable[[Any], list[bool] | None]
V = TypeVar("V")

# Ends the metric of a test on the items that both sides answered.
ANSWERED = "_answered"
_NOTABLE_GAP = 0.02


def _response(unit: Response | Pair) -> Response:
    return unit.after if isinstance(unit, Pair) else unit


def is_answered(unit: Response | Pair) -> bool:
    """An answer that was forced from a cut-off trace is not the one that the model would give."""
    if isinstance(unit, Pair):
        return unit.before.status == unit.after.status == "ok"
    return unit.status == "ok"


def unanswered_note(a: float, b: float) -> str:
    """For a test over all items, if its sides' shares of unanswered replies differ."""
    is_notable = abs(a - b) > _NOTABLE_GAP + 1e-12
    return f"{a:.0%} and {b:.0%} of the sides' replies are unanswered" * is_notable


def events_by_item(cell: Cell[Any], events: Events) -> list[list[bool]]:
    """For units with several events each, such as the steps of a response."""
    return [[it for own in cluster for it in own] for cluster in cell.by_item(events)]


@dataclass(frozen=True)
class Contrast:
    """Two cells that differ only in `column`."""

    column: str
    a: Cell[Any]
    b: Cell[Any]

    @property
    def names(self) -> tuple[str, str]:
        a, b = (getattr(it.key, self.column) or "main" for it in (self.a, self.b))
        return a, b

    def _of_odds(
        self, metric: str, a: Sequence[bool], b: Sequence[bool], tested: Tested, method: str
    ) -> Comparison:
        (name_a, name_b), (low, high) = self.names, tested.interval or (None, None)
        return Comparison(
            replace(self.a.key, metric=metric, versus=name_b),
            *(name_a, name_b, fmean(a) if a else None, fmean(b) if b else None, len(a), len(b)),
            *("odds_ratio", tested.effect, tested.p, method, low, high),
        )

    def fisher(self, metric: str, event: Event) -> Comparison:
        (a, remark_a), (b, remark_b) = self.a.one_per_item(event), self.b.one_per_item(event)
        tested = fisher(sum(a), len(a), sum(b), len(b), self.a.precision.level)
        return self._of_odds(metric, a, b, tested, "fisher" + (remark_a or remark_b))

    def clustered(self, metric: str, events: Events) -> Comparison:
        a, b = events_by_item(self.a, events), events_by_item(self.b, events)
        tested = clustered_fisher(a, b, self.a.precision.level)
        return self._of_odds(
            metric, [*chain(*a)], [*chain(*b)], tested, "fisher, clustered by item"
        )

    def _unit(self, unit: Response | Pair) -> object:
        columns = (it for it in ("dataset", "item", "language", "sample") if it != self.column)
        return attrgetter(*columns)(_response(unit))

    def shared(self, keep: Callable[[Any], bool]) -> "Contrast":
        """With only the units that both sides have, and for which `keep` holds on both."""
        a, b = ({self._unit(it): it for it in cell.units if keep(it)} for cell in (self.a, self.b))
        both = [it for it in a if it in b]
        first, second = [a[it] for it in both], [b[it] for it in both]
        return replace(self, a=replace(self.a, units=first), b=replace(self.b, units=second))

    def _matched(
        self, value: Callable[[Any], V | None]
    ) -> tuple[Cell[Pair], dict[str, tuple[V, V]]]:
        """The units that have a value on both sides, and those values by the first side's id."""
        a, b = (
            {
                self._unit(it): (_response(it), found)
                for it in cell.units
                if (found := value(it)) is not None
            }
            for cell in (self.a, self.b)
        )
        values = {a[it][0].id: (a[it][1], b[it][1]) for it in a if it in b}
        pairs = [Pair(a[it][0], b[it][0]) for it in a if it in b]
        return Cell(replace(self.a.key, versus=self.names[1]), pairs, self.a.precision), values

    def mcnemar(self, metric: str, event: Event) -> Comparison:
        """For cells that hold the same items."""
        cell, events = self._matched(event)
        return paired_test(cell, metric, *self.names, lambda pair: events[pair.before.id])

    def by_item(self, metric: str, value: Callable[[Any], float | None]) -> Comparison:
        """As `mcnemar`, for shares too, and on all samples and languages."""
        cell, values = self._matched(value)
        return paired_by_item(cell, metric, *self.names, lambda pair: values[pair.before.id])

    def noted(self, test: Comparison) -> Comparison:
        """A test over all items can show no more than that one side's replies were cut off."""
        a, b = (fmean(not is_answered(it) for it in cell.units) for cell in (self.a, self.b))
        note = "; ".join(filter(None, (test.note, unanswered_note(a, b))))
        return replace(test, note=note)

    def with_answered(
        self,
        test: Callable[[str, Callable[[Any], V | None]], Comparison],
        metric: str,
        value: Callable[[Any], V | None],
    ) -> Iterator[Comparison]:
        """`mcnemar` or `by_item` over all items, and on those that both sides answered."""
        yield self.noted(test(metric, value))
        yield test(metric + ANSWERED, lambda it: value(it) if is_answered(it) else None)


def along(column: str, cells: Iterable[Cell[Any]]) -> Iterable[dict[str, Cell[Any]]]:
    """Cells that differ only in `column`. Translations are not independent, so none is pooled."""
    rows: dict[Key, dict[str, Cell[Any]]] = defaultdict(dict)
    for cell in cells:
        if cell.key.language != POOLED:
            rows[replace(cell.key, **{column: ""})][getattr(cell.key, column)] = cell
    return rows.values()


def between_models(cells: Iterable[Cell[Any]]) -> Iterator[Contrast]:
    for row in along("model", cells):
        for a, b in combinations(sorted(row), 2):
            yield Contrast("model", row[a], row[b])
