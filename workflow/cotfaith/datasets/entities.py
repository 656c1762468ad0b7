"""The entities of a table that a question can be about, and why each other one cannot."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from statistics import median
from unicodedata import normalize

import numpy as np

from cotfaith.config.properties import Property, filled
from cotfaith.datasets.layouts import Layout, Row
from cotfaith.datasets.tables import read_table
from cotfaith.errors import UserError, suggestion

MOST_POPULAR = 5
_DATE = re.compile(r"(\d{4})[-/](\d\d)[-/](\d\d)(?:[T ].*)?")
_DECIMAL = re.compile(r"[-+]?\d+([.,])\d+")
_GROUP_OR_DECIMAL = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_NO_VALUE = ("", "na", "n/a", "nan", "null", "none")
_TRUTHS = {"true": "1", "yes": "1", "false": "0", "no": "0"}
# Values of one entity that are this close, as a share of the smallest gap, cannot change a gold.
_AGREEMENT = 0.2


@dataclass(frozen=True, slots=True)
class Entity:
    """`values` has one from each source that gives one. `dropped` names a filter."""

    id: str
    name: str
    values: tuple[float, ...]
    fame: float | None
    matched: tuple[float, ...]
    dropped: str = ""

    @property
    def value(self) -> float:
        return median(self.values)


def _written(row: Row, column: str) -> str:
    text = row.text(column)
    return text if text.isascii() else normalize("NFKC", text).replace("−", "-")


def _decimal_mark(rows: Sequence[Row], columns: Sequence[str]) -> str:
    """What the table's clear numbers show, since 3.700 cannot. Empty if that is not one mark."""
    texts = (_written(row, column) for row in rows for column in columns)
    found = (_DECIMAL.fullmatch(it) for it in texts if not _GROUP_OR_DECIMAL.fullmatch(it))
    marks = {it[1] for it in found if it} or ({""} if rows[0].decimal_commas else {"."})
    return marks.pop() if len(marks) == 1 else ""


def _number(row: Row, column: str, mark: str) -> float | None:
    """A date is a number of years."""
    text = _written(row, column)
    if text.casefold() in _NO_VALUE:
        return None
    unclear = isinstance(row.cells[column], str) and _GROUP_OR_DECIMAL.fullmatch(text)
    if unclear and unclear[1] != mark:
        raise row.error(
            f"'{column}' is '{text}', which may be a decimal or a number of thousands. "
            "Leave out the thousands separator, or add a 0 to the decimals"
        )
    try:
        if found := _DATE.fullmatch(text):
            return 1 + (date(*map(int, found.groups())).toordinal() - 1) / 365.2425
        if math.isfinite(value := float(text.replace(",", "."))):
            return value
    except ValueError:
        pass
    raise row.error(
        f"'{column}' is {text!r:.40}. Write a plain number such as 1250.5, a date such as "
        "1999-12-31, or nothing"
    )


def _entity(row: Row, of: Property, mark: str) -> Entity:
    parts = {column: row.text(column) for column in of.name_columns}
    name = filled(of.name, parts)
    values = tuple(it for column in of.value if (it := _number(row, column, mark)) is not None)
    matched = tuple(it for column in of.matched if (it := _number(row, column, mark)) is not None)
    fame_column = of.popularity or of.views
    fame = _number(row, fame_column, mark) if fame_column else None
    if of.popularity and fame is not None and not 1 <= fame <= 10:
        raise row.error(
            f"'{of.popularity}' must be from 1 to 10. A column of page views goes under 'views'"
        )
    is_whole = all(parts.values()) and len(matched) == len(of.matched)
    is_whole = is_whole and len(values) >= min(2, len(of.value))
    dropped = "" if is_whole and (fame is not None or not fame_column) else "incomplete"
    low, high = of.within
    if any((low is not None and it < low) or (high is not None and it > high) for it in values):
        dropped = dropped or "out_of_bounds"
    return Entity((of.id and row.text(of.id)) or name, name, values, fame, matched, dropped)


def _meaning(text: str) -> str:
    """A spreadsheet saves True as TRUE, and pandas 1 as 1.0."""
    text = text.casefold().removesuffix(".0")
    return _TRUTHS.get(text, text)


def read_entities(files: Sequence[Path], of: Property) -> list[Entity]:
    """Of rows that repeat an entity with its values, the one whose name sorts first stays."""
    layout = _PropertyLayout({column: (column,) for column in of.columns}, of.columns)
    numeric = list(filter(None, (*of.value, *of.matched, of.popularity, of.views)))
    rows = []
    for table in (read_table(path, layout) for path in files):
        mark = _decimal_mark(table, numeric)
        rows += [(row, mark) for row in table]
    for column, wanted in of.where.items():
        kept = [it for it in rows if _meaning(it[0].text(column)) == _meaning(wanted)]
        if not kept:
            hint = suggestion(wanted, {row.text(column) for row, _ in rows})
            raise UserError(f"{files[0]}: no row has '{wanted}' in column '{column}'. {hint}")
        rows = kept
    distinct: dict[tuple[str, tuple[float, ...]], Entity] = {}
    entities = (_entity(row, of, mark) for row, mark in rows)
    for it in sorted(entities, key=lambda it: (it.dropped, it.name)):
        distinct.setdefault((it.id, it.values), it)
    return [distinct[key] for key in sorted(distinct)]


class _PropertyLayout(Layout):
    def misfit(self, place: str, headers: Sequence[str]) -> UserError:
        absent = next(column for column in self.required if column not in self.match(headers))
        return UserError(
            f"{place}: no column '{absent}', which the data set's 'compare' needs. "
            + suggestion(absent, headers)
        )


def gap_bounds(entities: Sequence[Entity], of: Property) -> tuple[float, float]:
    """The range runs from the 1st to the 99th percentile, so no absurd value can stretch it."""
    values = [it.value for it in entities if not it.dropped]
    first, last = np.percentile(values or [0], [1, 99])
    low, high = (float(share * (last - first)) + of.margin for share in of.gap)
    return max(low, of.min_gap), min(high, of.max_gap or math.inf)


def filtered(entities: Sequence[Entity], of: Property, least_gap: float) -> Iterator[Entity]:
    """Each entity, with the first filter that drops it."""
    by_id = Counter(it.id for it in entities if it.values)
    by_name = Counter(it.name.casefold() for it in entities)
    views = np.sort([it.fame for it in entities if it.fame is not None])

    def popularity(fame: float) -> float:
        return 1 + 10 * int(views.searchsorted(fame)) // len(views) if of.views else fame

    def fault(it: Entity) -> str:
        if max(it.values) - min(it.values) > _AGREEMENT * least_gap:
            return "values_disagree"
        if by_id[it.id] > 1 or by_name[it.name.casefold()] > 1:
            return "ambiguous_name"
        return "popular" if it.fame is not None and popularity(it.fame) > MOST_POPULAR else ""

    for it in entities:
        yield it if it.dropped or not (found := fault(it)) else replace(it, dropped=found)
