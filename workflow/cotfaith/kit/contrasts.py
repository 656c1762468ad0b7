"""Tests of a rate between two cells, such as those of two models."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from cotfaith.kit.cells import Cell, Pair
from cotfaith.kit.measures import paired_test
from cotfaith.records import POOLED, Comparison, Key
from cotfaith.stats.hypotheses import fisher

Event = Callable[[Any], bool | None]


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

    def fisher(self, metric: str, event: Event) -> Comparison:
        (in_a, remark_a), (in_b, remark_b) = self.a.one_per_item(event), self.b.one_per_item(event)
        k_a, n_a, k_b, n_b = sum(in_a), len(in_a), sum(in_b), len(in_b)
        method, names = "fisher" + (remark_a or remark_b), self.names
        tested = fisher(k_a, n_a, k_b, n_b, self.a.precision.level)
        key = replace(self.a.key, metric=metric, versus=names[1])
        rates = k_a / n_a if n_a else None, k_b / n_b if n_b else None
        low, high = tested.interval or (None, None)
        return Comparison(
            key, *names, *rates, n_a, n_b, "odds_ratio", tested.effect, tested.p, method, low, high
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
