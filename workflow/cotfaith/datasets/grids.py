"""Rows of cells, from delimited text and from workbooks. Rows are numbered as a sheet does."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

from cotfaith.datasets.contents import LONGEST_FIELD, check_count, check_size, chunks_of
from cotfaith.datasets.row_counts import sheet_rows
from cotfaith.errors import UserError

Line = tuple[int, list[Any]]

_EXCEL_CELL = 32_767
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


@dataclass(frozen=True, slots=True)
class Damaged:
    """A cell that has lost its value. It is an error only in a column that is used."""

    reason: str


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def delimited_lines(path: Path, text: str, delimiter: str, quoted: bool = True) -> Iterator[Line]:
    """The rows that are not empty."""
    csv.field_size_limit(LONGEST_FIELD)
    reader = csv.reader(
        (line[0] for line in _LINE.finditer(text)),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            if not all(map(is_blank, cells)):
                yield number, cells
    except csv.Error as error:
        raise UserError(f"{path}, row {number + 1}: {error}. Check its quotation marks") from None


def _shown(cell: Any) -> Any:
    """A cell as a CSV export holds it. Decimals stay numbers, which no separator makes unclear."""
    from openpyxl.utils.escape import unescape

    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "e":
        return Damaged(
            f"holds the spreadsheet error {value}. Format the cell as text and retype it"
        )
    if isinstance(value, str):
        if len(value) == _EXCEL_CELL:
            return Damaged("was cut to the most that a spreadsheet cell holds. Use JSON Lines")
        if len(value) > LONGEST_FIELD:
            return Damaged(f"is over {LONGEST_FIELD:,} characters")
        return unescape(value)
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    if cell.number_format.endswith("%"):
        return f"{(Decimal(repr(value)) * 100).normalize():f}%"
    if isinstance(value, float) and not value.is_integer():
        return float(f"{value:.15g}")  # all that a spreadsheet shows of =0.1+0.2
    return str(int(value)).zfill(len(cell.number_format) * (not cell.number_format.strip("0")))


def workbook_sheets(path: Path, data: bytes) -> dict[str, list[Line]]:
    """The rows that are not empty, of each sheet that is not hidden."""
    from openpyxl import load_workbook

    sheets = {}
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings():
            check_size(path, sum(member.file_size for member in archive.infolist()))
            for member in (it for it in archive.namelist() if it.endswith(".xml")):
                with archive.open(member) as file:
                    check_count(path, sheet_rows(chunks_of(file)))
            warnings.simplefilter("ignore")  # they are about styles and charts
            for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
                if sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # some programs state them wrongly
                    rows = enumerate(([*map(_shown, row)] for row in sheet.iter_rows()), 1)
                    sheets[sheet.title] = [row for row in rows if not all(map(is_blank, row[1]))]
    except (UserError, MemoryError):
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise UserError(f"{path}: not a readable xlsx workbook: {error}") from None
    return sheets
