"""What each item holds in the columns that a data set's `group_by` names."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from cotfaith.datasets.layouts import Layout, Row
from cotfaith.datasets.spellings import check_one_spelling
from cotfaith.errors import UserError, some
from cotfaith.records import NamedText

# Every study is estimated again for each group.
MOST_GROUPS = 100

_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")

Groups = dict[str, tuple[NamedText, ...]]

_log = logging.getLogger(__name__)


def group_cell(column: str) -> str:
    """Where a row keeps the value, apart from the product's own columns."""
    return f"group {column}"


def with_groups(layout: Layout, columns: Iterable[str]) -> Layout:
    return replace(layout, names={**layout.names, **{group_cell(it): (it,) for it in columns}})


def _value(row: Row, column: str) -> str:
    """pandas writes 1.0 in a column that has gaps, and a spreadsheet saves true as TRUE."""
    text = " ".join(row.text(group_cell(column)).split())
    if number := _WHOLE_NUMBER.fullmatch(text):
        return number[1]
    return text.lower() if text.lower() in ("true", "false") else text


def _of_language(rows: Iterable[Row], id_column: str, column: str) -> dict[str, str]:
    """By item. Of an item's several rows, one with the value is enough."""
    found: dict[str, tuple[str, Row]] = {}
    for row in rows:
        id_, value = row.text(id_column), _value(row, column)
        known, first = found.get(id_, ("", row))
        if not known:
            found[id_] = value, row
        elif value not in ("", known):
            raise row.error(
                f"the {column} of item '{id_}' differs from that in {first.place}. "
                "group_by takes columns that describe an item, not one of its responses"
            )
    return {id_: value for id_, (value, _) in found.items()}


def _of_column(
    name: str, rows: Mapping[str, Sequence[Row]], id_column: str, column: str
) -> dict[str, str]:
    key, values, differing = f"datasets.{name}.group_by", dict[str, str](), set()
    codes = sorted(rows, key=lambda code: (code != "en", code))
    for code in codes:
        for id_, value in _of_language(rows[code], id_column, column).items():
            if value not in (values.setdefault(id_, value), ""):
                differing.add(id_)
    if len(distinct := set(values.values()) - {""}) > MOST_GROUPS:
        raise UserError(
            f"{key}: '{column}' has {len(distinct):,} different values, and {MOST_GROUPS} is the "
            "most. Group by a column that puts them into ranges"
        )
    if distinct and differing:
        _log.warning(
            "%s: '%s' differs between languages for %d of %d items. That of '%s' counts for all.",
            *(key, column, len(differing), len(values), codes[0]),
        )
    if distinct and (empty := [id_ for id_, value in values.items() if not value]):
        _log.warning(
            "%s: '%s' is empty for %d of %d items, which are in none of its groups: %s.",
            *(key, column, len(empty), len(values), some(empty)),
        )
    return values


def check_spellings(rows: Sequence[Row], columns: Iterable[str]) -> None:
    """For files that the user can mend."""
    for column in columns:
        check_one_spelling(rows, group_cell(column))


def groups_by_item(
    name: str, columns: Sequence[str], rows: Mapping[str, Sequence[Row]], id_column: str = "id"
) -> Groups:
    """`rows` are by language. English, or else the first code, decides for an item's translations,
    so that responses which are compared with each other always stand in the same groups.
    """
    groups: Groups = {}
    for column in columns:
        for id_, value in _of_column(name, rows, id_column, column).items():
            if value:
                groups[id_] = (*groups.get(id_, ()), NamedText(column, value))
    return groups


def check_whole_pairs(name: str, members: Iterable[tuple[str, str, tuple[NamedText, ...]]]) -> None:
    """Each member is a comparison question's template, pair and groups."""
    known: dict[tuple[str, str], tuple[NamedText, ...]] = {}
    for template, pair, groups in members:
        if pair and (odd := {*known.setdefault((template, pair), groups)} ^ {*groups}):
            raise UserError(
                f"datasets.{name}.group_by: the two questions of pair {pair!r:.60} of template "
                f"{template!r:.60} differ in '{min(it.name for it in odd)}'. A pair is measured "
                "as one, so give both the same value"
            )
