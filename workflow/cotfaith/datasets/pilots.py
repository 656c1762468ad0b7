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


def rank_of(it: Item | Response, seed: int) -> str:
    """What a pilot takes sorts first."""
    return digest(seed, *unit_of(it))


def first_of_each(rows: Iterable[T], limit: int | None, seed: int) -> Iterable[T]:
    """Of each data set, in the order in which `n` draws. A higher limit keeps the earlier ones."""
    if limit is None:
        return rows
    every, ranks = list(rows), defaultdict(set)
    for row in every:
        ranks[row.dataset].add(rank_of(row, seed))
    chosen = {dataset: set(sorted(own)[:limit]) for dataset, own in ranks.items()}
    return [row for row in every if rank_of(row, seed) in chosen[row.dataset]]
