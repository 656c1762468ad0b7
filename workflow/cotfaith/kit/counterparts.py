"""Tests of responses against their counterparts: the same item, asked in another way."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from cotfaith.kit.cells import Cell, Pair, Results
from cotfaith.kit.contrasts import ANSWERED, is_answered, unanswered_note
from cotfaith.kit.findings import Claim
from cotfaith.kit.measures import paired_by_item
from cotfaith.records import Comparison, Response


def note_on(*sides: Sequence[Response | Pair]) -> str:
    """For a test over all items, if some side has more replies unanswered than another."""
    shares = [fmean(not is_answered(it) for it in side) for side in sides]
    first, second = sorted((min(shares), max(shares)), key=shares.index)
    return unanswered_note(first, second)


def matched_cells(results: Results[Any], pairs: Iterable[Pair]) -> Iterator[Cell[Pair]]:
    """For each language and over all, without the responses that have no counterpart."""
    return results.cells((it for it in pairs if it.before.id), pool=["language"])


def against_counterparts(
    cell: Cell[Pair], metric: str, a: str, b: str, value: Callable[[Response], float | None]
) -> Iterator[Comparison]:
    """Each pair's `after`, called `a`, against its `before`: on all items and on the answered."""

    def values(pair: Pair) -> tuple[float, float] | None:
        after, before = value(pair.after), value(pair.before)
        return None if after is None or before is None else (after, before)

    note = note_on([it.after for it in cell.units], [it.before for it in cell.units])
    yield replace(paired_by_item(cell, metric, a, b, values), note=note)
    answered = replace(cell, units=list(filter(is_answered, cell.units)))
    yield paired_by_item(answered, metric + ANSWERED, a, b, values)


def with_answered(*metrics: str) -> tuple[str, ...]:
    """The names of both tests of each metric."""
    return tuple(it + ending for it in metrics for ending in ("", ANSWERED))


def change_claim(name: str, metric: str, change: str, measure: str = "accuracy") -> Claim:
    """`change` says what sets the first side apart, as in "asking in English"."""
    scope = "on items answered both ways"
    return Claim(
        name,
        metric + ANSWERED,
        whether=f"{change} changes {measure}, {scope}",
        above=f"{scope}, {change} raised {measure} by {{points}}",
        below=f"{scope}, {change} lowered {measure} by {{points}}",
        absent=f"{scope}, {change} changed {measure} by little or nothing, at {{points}}",
    )
