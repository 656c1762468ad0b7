"""How a table of a run differs from its recomputation, and one run's settings from another's."""

import csv
import filecmp
import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from cotfaith.record_files import open_records
from cotfaith.records import Key

KEY = tuple(it.name for it in fields(Key))

Row = Mapping[str, Any]


@dataclass
class Differences:
    """`absent` rows and columns were recomputed and the run lacks them; `extra` is the reverse."""

    rows: int = 0
    changed: list[str] = field(default_factory=list)
    extra: list[str] = field(default_factory=list)
    absent_rows: list[str] = field(default_factory=list)
    absent_columns: list[str] = field(default_factory=list)

    @property
    def absent(self) -> list[str]:
        return [*(f"column {it}" for it in self.absent_columns), *self.absent_rows]


def _compare(
    kept: Iterable[tuple[str, Row]],
    recomputed: Iterable[tuple[str, Row]],
    changes: Callable[[Row, Row], list[str]],
) -> Differences:
    found, waiting = Differences(), defaultdict(list)
    for name, row in recomputed:
        waiting[name].append(row)
    columns: set[str] = set()
    for name, row in kept:
        found.rows += 1
        if not waiting[name]:
            found.extra.append(name)
            continue
        again = waiting[name].pop(0)
        columns.update(again.keys() - row.keys())
        if changed := changes(row, again):
            found.changed.append(f"{name}: {', '.join(changed)}")
    found.absent_columns = sorted(columns)
    found.absent_rows = [name for name, rows in waiting.items() for _ in rows]
    return found


def _is_same(a: str, b: str) -> bool:
    try:
        return a == b or math.isclose(float(a), float(b), rel_tol=1e-9, abs_tol=1e-14)
    except (ValueError, TypeError):
        return False


def _sheet(path: Path, key: Sequence[str]) -> Iterator[tuple[str, Row]]:
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        for row in csv.DictReader(file):
            place = " ".join(f"{it}={row[it]}" for it in key if row.get(it))
            yield (f"{row['id']} ({place})" if "id" in row else place), row


def sheet_rows(path: Path, key: Sequence[str]) -> tuple[list[str], dict[tuple[str, ...], Row]]:
    """The header, and the rows by their key columns."""
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        reader = csv.DictReader(file)
        rows: dict[tuple[str, ...], Row] = {
            tuple(it.get(name) or "" for name in key): it for it in reader
        }
        return list(reader.fieldnames or ()), rows


def changed_cells(row: Row, again: Row) -> list[str]:
    return [
        f"{it} is {row[it] or 'empty'}, recomputed {again[it] or 'empty'}"
        for it in again
        if it in row and not _is_same(row[it], again[it])
    ]


def compare_sheets(kept: Path, recomputed: Path, key: Sequence[str] = KEY) -> Differences:
    return _compare(_sheet(kept, key), _sheet(recomputed, key), changed_cells)


def _fingerprint(value: Any) -> int:
    """Traces are long, so only these are held. The last digits differ between machines.

    A key's empty columns do not count, for an earlier release had fewer.
    """
    if isinstance(value, dict):
        value = {name: it for name, it in value.items() if it != ""}
    return hash(f"{value:.9g}" if isinstance(value, float) else repr(value))


def _records(path: Path, key: Sequence[str]) -> Iterator[tuple[str, Row]]:
    if not path.is_file():
        return
    with open_records(path) as file:
        for batch in file.iter_batches(64, use_threads=False):
            for row in batch.to_pylist():
                parts = [row[it] for it in key]
                parts = [it for part in parts for it in _values(part) if it not in (None, "")]
                yield "/".join(map(str, parts)), {k: _fingerprint(v) for k, v in row.items()}


def _values(cell: Any) -> Iterable[Any]:
    return cell.values() if isinstance(cell, dict) else [cell]


def compare_records(
    kept: Path, recomputed: Path, key: Sequence[str], ignoring: Collection[str] = ()
) -> Differences:
    """Of two Parquet files. One that does not exist has no rows."""
    if kept.is_file() and recomputed.is_file() and filecmp.cmp(kept, recomputed, shallow=False):
        with open_records(kept) as file:
            return Differences(file.metadata.num_rows)

    def changes(row: Row, again: Row) -> list[str]:
        return [it for it in again if it in row and it not in ignoring and row[it] != again[it]]

    return _compare(_records(kept, key), _records(recomputed, key), changes)


def changed_settings(a: Any, b: Any, place: str = "") -> Iterator[tuple[str, Any, Any]]:
    """Each dotted key that differs, with both values. None stands for an absent one."""
    if isinstance(a, Mapping) and isinstance(b, Mapping):
        for key in sorted(a.keys() | b.keys()):
            yield from changed_settings(a.get(key), b.get(key), f"{place}.{key}".lstrip("."))
    elif a != b:
        yield place, a, b
