"""Which of a run's items its pilot takes."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

from cotfaith.hashing import digest
from cotfaith.records import Item, Response

T = TypeVar("T", Item, Response)


def unit_of(it: Item | Response) -> tuple[str, str]:
    """What `n` and `limit` count. Translations, samples and a pair's questions are one unit."""
    if isinstance(it, Item) and it.slot:
        return "slot", it.slot
    return ("pair", it.pair) if it.pair else ("item", it.id if isinstance(it, Item) else it.item)


def first_of_each(rows: Iterable[T], limit: int | None, seed: int) -> Iterable[T]:
    """Of each data set, in the order in which `n` draws. A higher limit keeps the earlier ones."""
    if limit is None:
        return rows
    every, units = list(rows), defaultdict(set)
    for row in every:
        units[row.dataset].add(unit_of(row))
    chosen = {
        dataset: set(sorted(own, key=lambda it: digest(seed, *it))[:limit])
        for dataset, own in units.items()
    }
    return [row for row in every if unit_of(row) in chosen[row.dataset]]
