"""The one reader of the tables that users bring: CSV, TSV, JSON, JSON Lines, Parquet and xlsx."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from cotfaith.config.decoding import decode
from cotfaith.datasets.contents import (
    LONGEST_FIELD,
    MOST_ROWS,
    check_count,
    check_size,
    read_bytes,
    within_memory,
)
from cotfaith.datasets.grids import Line, delimited_lines, is_blank, workbook_sheets
from cotfaith.datasets.json_text import json_values
from cotfaith.datasets.layouts import Layout, Records, Row, checked_match, rows_from_records
from cotfaith.errors import UserError

_TITLE_ROWS = 20
_PARQUET_BATCH = 512
# Semicolons come before commas, which may be the decimal commas of such a file.
_DELIMITERS = "\t;,|"
_DECLARED = re.compile(r'"?sep=([^"\r\n])"?[ ,;\t]*(?=[\r\n])', re.IGNORECASE)
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*["}]|\s*\[\s*\]\s*$')
_JSON_BELOW = re.compile(r'(?:```|//|#)[^\n]*\n\s*(?:\[\s*)?\{\s*"')


def _json_records(path: Path, text: str, layout: Layout) -> Records:
    values = list(json_values(path, text))
    if len(values) > 1:
        return values
    whole = values[0][1]
    if isinstance(whole, dict) and not layout.fits(list(whole)):
        lists = [it for it in whole.values() if isinstance(it, list) and dict in map(type, it)]
        whole = lists[0] if len(lists) == 1 else whole
    elif isinstance(whole, dict) and all(isinstance(it, dict) for it in whole.values()):
        # pandas writes a table column by column unless it is told otherwise.
        labels = dict.fromkeys(label for column in whole.values() for label in column)
        whole = [{name: column.get(label) for name, column in whole.items()} for label in labels]
    if isinstance(whole, dict):
        return values
    return ((f"{path}, entry {number}", entry) for number, entry in enumerate(whole, 1))


def _parquet_rows(path: Path, data: bytes, layout: Layout) -> Iterator[Row]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        check_size(path, sum(group.total_byte_size for group in groups))
        check_count(path, file.metadata.num_rows)
        match = checked_match(str(path), names := file.schema_arrow.names, layout)
        batches, size = [], 0
        # A file keeps a repeated text once, so its stated size can be far below the true one.
        for batch in file.iter_batches(_PARQUET_BATCH, columns=sorted(set(match.values()))):
            check_size(path, size := size + batch.nbytes)
            batches.append(batch)
        if not batches:
            return
        table = pa.Table.from_batches(batches)
        columns = []
        for header in match.values():
            column = table[header]
            if column.type == pa.float32():  # or 0.1 would become 0.10000000149
                column = column.cast(pa.string()).cast(pa.float64())
            columns.append(column.to_pylist())
    except (OSError, ValueError, pa.ArrowException) as error:
        raise UserError(f"{path}: not a readable Parquet file: {error}") from None
    for number, cells in enumerate(zip(*columns, strict=True), 1):
        if any(isinstance(cell, str) and len(cell) > LONGEST_FIELD for cell in cells):
            raise UserError(f"{path}, row {number}: a field is over {LONGEST_FIELD:,} characters")
        if not all(map(is_blank, cells)):
            yield Row(f"{path}, row {number}", dict(zip(match, cells, strict=True)), headers=names)


def _texts(cells: Sequence[Any]) -> list[str]:
    """A row as text, without the empty cells at its end."""
    width = max((index for index, cell in enumerate(cells, 1) if not is_blank(cell)), default=0)
    return [str(cell).strip() for cell in cells[:width]]


def _find_headers(
    source: str, starts: Mapping[str, Sequence[Line]], layout: Layout
) -> list[tuple[str, int, Sequence[str]]]:
    """Of the sheets, or the ways to split a text, those that give a table.

    Each comes with the number of its header's row (0 if it has none) and its headers.
    """
    tops = {key: [(n, _texts(cells)) for n, cells in lines] for key, lines in starts.items()}
    found: list[tuple[str, int, Sequence[str]]] = []
    for key, lines in tops.items():
        found += [(key, number, cells) for number, cells in lines if layout.fits(cells)][:1]
    for key, lines in () if found else tops.items():
        even = len({len(cells) for _, cells in lines}) == 1
        if even and (headers := layout.headerless(lines[0][1])):
            found.append((key, 0, headers))
    if found:
        return found
    rows = [cells for lines in tops.values() for _, cells in lines]
    if not rows:
        raise UserError(f"{source}: the file is empty")
    raise layout.misfit(source, max(rows, key=lambda it: (len(layout.match(it)), len(it) > 1)))


def _grid_rows(
    source: str,
    lines: Iterable[Line],
    header_row: int,
    headers: Sequence[str],
    layout: Layout,
    delimiter: str = "",
) -> Iterator[Row]:
    match = checked_match(f"{source}, row {header_row}", headers, layout)
    positions = {column: headers.index(header) for column, header in match.items()}
    cure = f"Put quotation marks around text that holds {delimiter!r}"
    for number, cells in lines:
        if number <= header_row:
            continue
        # Files that were joined repeat their header.
        if str(cells[0]).strip("\ufeff ") == headers[0] and _texts(cells)[1:] == headers[1:]:
            continue
        if not all(map(is_blank, cells[len(headers) :])):
            raise UserError(
                f"{source}, row {number}: {len(_texts(cells))} cells under {len(headers)} columns. "
                + (cure if delimiter else "Give each column a header")
            )
        padded = cells + [""] * len(headers)
        own = {column: padded[position] for column, position in positions.items()}
        yield Row(f"{source}, row {number}", own, decimal_commas=delimiter == ";", headers=headers)


def _workbook_rows(path: Path, data: bytes, layout: Layout) -> Iterator[Row]:
    sheets = workbook_sheets(path, data)
    starts = {name: lines[:_TITLE_ROWS] for name, lines in sheets.items()}
    (name, header_row, headers), *others = _find_headers(str(path), starts, layout)
    if others:
        raise UserError(f"{path}: sheets '{name}' and '{others[0][0]}' both hold a table. Keep one")
    return _grid_rows(f"{path}, sheet '{name}'", sheets[name], header_row, headers, layout)


def _delimited_rows(path: Path, text: str, layout: Layout) -> Iterator[Row]:
    declared = _DECLARED.match(text)
    text = text[declared.end() :] if declared else text
    # Tab-separated files are often written with no quoting, and then a quotation mark is text.
    quoted = True
    if "\t" in text and len({it.count("\t") for it in text.split("\n") if it.strip()}) == 1:
        try:
            quoted = all(delimited_lines(path, text, "\t"))
        except UserError:
            quoted = False
    starts: dict[str, list[Line]] = {}
    faults = []
    for delimiter in declared[1] if declared else _DELIMITERS:
        lines, starts[delimiter] = delimited_lines(path, text, delimiter, quoted), []
        try:
            for line in islice(lines, _TITLE_ROWS):
                starts[delimiter].append(line)
        except UserError as fault:
            faults.append(fault)
    if faults and not any(starts.values()):
        raise faults[0]
    delimiter, header_row, headers = _find_headers(str(path), starts, layout)[0]
    lines = delimited_lines(path, text, delimiter, quoted)
    return _grid_rows(str(path), lines, header_row, headers, layout, delimiter)


def _rows(path: Path, data: bytes, layout: Layout) -> list[Row]:
    """The kind of file is told from its content, not its name."""
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise UserError(f"{path}: an xls workbook, or one with a password. Save it as plain xlsx")
    if data.startswith(b"PAR1"):
        found = _parquet_rows(path, data, layout)
    elif data.startswith(b"PK\x03\x04"):
        found = _workbook_rows(path, data, layout)
    elif _JSON.match(text := decode(path, data).removesuffix("\x1a")):  # Ctrl-Z, from DOS tools
        found = rows_from_records(_json_records(path, text, layout), layout)
    elif _JSON_BELOW.match(text):
        raise UserError(f"{path}, line 1: JSON allows no comment or ``` line. Remove it")
    else:
        found = _delimited_rows(path, text, layout)
    return list(islice(found, MOST_ROWS + 1))


def rows_in(path: Path, data: bytes, layout: Layout) -> list[Row]:
    with within_memory(path):
        rows = _rows(path, data, layout)
    check_count(path, len(rows))
    if not rows:
        raise UserError(f"{path}: the file has no rows")
    return rows


def read_table(path: Path, layout: Layout) -> list[Row]:
    return rows_in(path, read_bytes(path), layout)
