"""Choosing and ordering estimates and tests by their key columns."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar, get_args

from cotfaith.kit.views import Axis, Only
from cotfaith.records import POOLED, Comparison, Estimate, Key

AXES: tuple[Axis, ...] = get_args(Axis)
_NUMERAL = re.compile(r"-?\d+(?:\.\d+)?")

Row = TypeVar("Row", Estimate, Comparison)
Noted = TypeVar("Noted", bound=Estimate | Comparison)


def axis_name(axis: Axis) -> str:
    return "data set" if axis == "dataset" else axis


def as_number(value: str) -> float | None:
    return float(value) if _NUMERAL.fullmatch(value) else None


def rank(value: str, order: Sequence[str] = ()) -> tuple[bool, int, list[tuple[str, float]]]:
    """Numbers within a name count as numbers, so that 7b comes before 14b."""
    listed = order.index(value) if value in order else len(order)
    parts = re.findall(r"(\D*)(\d+(?:\.\d+)?)?", value) if as_number(value) is None else None
    pieces = [(text, float(digits or 0)) for text, digits in parts or [("", value)]]
    return value == POOLED, listed, pieces


def ordered(values: Iterable[str], order: Sequence[str] = ()) -> list[str]:
    return sorted(sorted(set(values)), key=lambda value: rank(value, order))


def with_notes(row: Noted, *notes: str) -> Noted:
    """A semicolon parts the notes, so none may hold one. Each is kept once."""
    every = dict.fromkeys(it for note in (row.note, *notes) for it in note.split("; ") if it)
    return replace(row, note="; ".join(every))


def has(key: Key, only: Only) -> bool:
    return all(getattr(key, axis) in values for axis, values in only.items())


def _unpooled(
    rows: Sequence[Row], axis: Axis, is_wanted: bool, apart: Collection[Axis]
) -> list[Row]:
    """Pools of other parts cannot stand side by side, so the parts that they share do."""
    lines: dict[Key, list[Row]] = defaultdict(list)
    for it in rows:
        lines[replace(it.key, **{axis: ""})].append(it)
    beside: dict[tuple[str, ...], list[list[Row]]] = defaultdict(list)
    for key, line in lines.items():
        beside[tuple(getattr(key, it) for it in apart)].append(line)
    kept: list[Row] = []
    for several in beside.values():
        parts = [
            own for it in several if (own := {getattr(row.key, axis) for row in it} - {POOLED})
        ]
        shared = set.intersection(*parts) if parts and is_wanted else set()
        is_alike = all(it == shared for it in parts)
        for line in several:
            pools = [it for it in line if getattr(it.key, axis) == POOLED]
            single = [it for it in line if getattr(it.key, axis) != POOLED]
            common = [it for it in single if getattr(it.key, axis) in shared]
            kept += (pools if is_wanted and is_alike else common) or single or pools
    return kept


def coarsest(rows: Sequence[Row], pooled: Collection[Axis], alike: bool = False) -> list[Row]:
    """The pooled row for the columns in `pooled` and else its parts, but never both.

    With `alike`, pooled rows are kept only if they pool the same languages of one data set, or
    the same data sets.
    """
    kept = list(rows)
    for axis in sorted(AXES, key=lambda it: it != "language"):
        beside: Collection[Axis] = ["dataset"] if axis == "language" else []
        kept = _unpooled(kept, axis, axis in pooled, beside if alike else set(AXES) - {axis})
    return kept
