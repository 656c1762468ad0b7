"""Tests of a rate between two cells, such as those of two models."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations
from statistics import fmean
from typing import Any

from cotfaith.kit.cells import Cell, Pair
from cotfaith.kit.measures import paired_test
from cotfaith.records import POOLED, Comparison, Key
from cotfaith.stats.hypotheses import Tested, clustered_fisher, fisher

Event = Callable[[Any], bool | None]
Events = Callable[[Any], list[bool] | None]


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

    def mcnemar(self, metric: str, event: Event) -> Comparison:
        """For cells of pairs that hold the same items."""
        a, b = (
            {
                (it.after.dataset, it.after.item, it.after.sample): (it.after, happened)
                for it in cell.units
                if (happened := event(it)) is not None
            }
            for cell in (self.a, self.b)
        )
        events = {a[it][0].id: (a[it][1], b[it][1]) for it in a if it in b}
        pairs = [Pair(a[it][0], b[it][0]) for it in a if it in b]
        cell = Cell(replace(self.a.key, versus=self.names[1]), pairs, self.a.precision)
        return paired_test(cell, metric, *self.names, lambda pair: events[pair.before.id])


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
