"""The rows of a user's table, and which of its headers stands for which column."""

import logging
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from cotfaith.datasets.grids import Damaged, is_blank
from cotfaith.errors import UserError

Records = Iterable[tuple[str, Any]]

_log = logging.getLogger(__name__)
_WHOLE_NUMBER = re.compile(r"(\d{1,9})(?:[.,]0+)?")


@dataclass(frozen=True, slots=True)
class Row:
    """Cells by the product's own column names. `place` is the file and row, for messages.

    `headers` are all that the file gives this row, used or not.
    """

    place: str
    cells: Mapping[str, Any]
    decimal_commas: bool = False
    headers: Sequence[str] = ()

    def text(self, column: str, default: str = "") -> str:
        value = self.cells.get(column)
        if value is None:
            return default
        if not isinstance(value, str):
            value = self._as_text(column, value)
        return value.strip().replace("\r\n", "\n") or default

    def _as_text(self, column: str, value: Any) -> str:
        if isinstance(value, float | Decimal):
            return "" if math.isnan(value) else f"{Decimal(str(value)).normalize():f}"
        if isinstance(value, Damaged):
            raise self.error(f"'{column}' {value.reason}")
        if isinstance(value, dict | list | bytes):
            raise self.error(f"'{column}' must be text or a number, not {value!r:.60}")
        return str(value)

    def required(self, column: str) -> str:
        if text := self.text(column):
            return text
        raise self.error(f"'{column}' is empty")

    def whole_number(self, column: str) -> int | None:
        """None if the cell is empty. pandas writes 1.0 in a column that has gaps."""
        if not (text := self.text(column)):
            return None
        if number := _WHOLE_NUMBER.fullmatch(text):
            return int(number[1])
        raise self.error(f"'{column}' must be a whole number from 0, not {text!r:.60}")

    def error(self, problem: str) -> UserError:
        return UserError(f"{self.place}: {problem}")


@dataclass(frozen=True)
class Layout:
    """The columns of one kind of table.

    `names` gives each column the headers that it may have, best first. `headerless` names the
    columns of a file that begins with data, given its first row. `further` finds the columns that
    no list of names can hold, given all headers and what `names` has made of them.
    """

    names: Mapping[str, Sequence[str]]
    required: Sequence[str]
    headerless: Callable[[Sequence[str]], Sequence[str] | None] = lambda row: None
    further: Callable[[Sequence[str], Mapping[str, str]], dict[str, str]] = lambda *_: {}

    def renamed(self, columns: Mapping[Any, str]) -> "Layout":
        """With the user's own headers, which must then be there and mean nothing else."""
        taken = {_form(header) for header in columns.values()}
        others = {
            column: [name for name in names if _form(name) not in taken]
            for column, names in self.names.items()
        }
        own = {column: [header] for column, header in columns.items()}
        layout = Layout(others | own, [*self.required, *own], further=self.further)
        return layout if own else self

    def match(self, headers: Sequence[str]) -> dict[str, str]:
        """The header that stands for each column."""
        by_form = {_form(header): header for header in headers}
        found = {
            column: [by_form[_form(name)] for name in names if _form(name) in by_form]
            for column, names in self.names.items()
        }
        named = {column: headers[0] for column, headers in found.items() if headers}
        return self.further(headers, named) | named

    def unused(self, rows: Iterable[Row], idle: Sequence[str] = ()) -> list[str]:
        """The headers of `rows` that stand for none of the columns in `names`, or an `idle` one."""
        read = self.names.keys() - idle
        found: dict[str, None] = {}
        for headers in dict.fromkeys(tuple(row.headers) for row in rows):
            used = {it for column, it in self.match(headers).items() if column in read}
            found |= dict.fromkeys(it for it in headers if it not in used)
        return list(found)

    def fits(self, headers: Sequence[str]) -> bool:
        return set(self.required) <= self.match(headers).keys()

    def misfit(self, place: str, headers: Sequence[str]) -> UserError:
        absent = next(column for column in self.required if column not in self.match(headers))
        names = self.names[absent]
        wanted = names[0] if names and absent not in names else absent
        seen = ", ".join(f"{header!r:.30}" for header in headers[:12])
        return UserError(
            f"{place}: no column '{wanted}' among: {seen}. "
            f"Rename the column, or name it in the config with columns: {{{absent}: HEADER}}"
        )


def _form(header: str) -> str:
    return "_".join(header.casefold().replace("\ufeff", "").replace("-", " ").split())


def warn_unused(path: Path, headers: Sequence[str]) -> None:
    if headers:
        names = ", ".join(f"{it!r:.40}" if it else "one with no header" for it in headers)
        _log.warning("%s: these columns are not used: %s.", path, names)


def checked_match(place: str, headers: Sequence[str], layout: Layout) -> dict[str, str]:
    if not layout.fits(headers):
        raise layout.misfit(place, headers)
    match, forms = layout.match(headers), [_form(header) for header in headers]
    for header in match.values():
        if forms.count(_form(header)) > 1:
            raise UserError(f"{place}: two columns are called '{header}'")
    # An optional column with a slip in its name would take its default in silence.
    absent = [column for column in layout.names if column not in match]
    for header in set(headers) - set(match.values()):
        for column in get_close_matches(_form(header), absent, n=1, cutoff=0.83):
            _log.warning("%s: column '%s' is not used. Did you mean '%s'?", place, header, column)
    return match


def rows_from_records(records: Records, layout: Layout) -> Iterator[Row]:
    """`records` are mappings, each with its place."""
    matches: dict[tuple[str, ...], dict[str, str]] = {}
    for place, record in records:
        if not isinstance(record, dict):
            raise UserError(f"{place}: expected an object with named fields")
        if all(map(is_blank, record.values())):
            continue
        headers = tuple(record)
        if headers not in matches:
            matches[headers] = checked_match(place, headers, layout)
        cells = {column: record[header] for column, header in matches[headers].items()}
        yield Row(place, cells, headers=headers)
