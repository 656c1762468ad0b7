"""Cells that hold a list or a mapping, also where a CSV file has made text of it."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

from cotfaith.datasets.layouts import Row


def unpacked(cell: Any) -> Any:
    """What the cell spells in JSON or, as pandas writes it, in Python. Otherwise the cell."""
    if not isinstance(cell, str) or not cell.lstrip().startswith(("[", "{")):
        return cell
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    faults = ValueError, SyntaxError, TypeError, MemoryError, RecursionError
    with suppress(*faults), warnings.catch_warnings(action="ignore"):
        return ast.literal_eval(cell.strip())
    return cell


def listed(row: Row, column: str, is_one: bool = False) -> list[str]:
    """The texts of a list, or of `one|two` or `one; two`."""
    given = row.cells.get(column) if is_one else unpacked(row.cells.get(column))
    if not isinstance(given, list):
        given = [row.text(column)] if is_one else re.split(r"[|;\n]", row.text(column))
    return list(filter(None, (Row(row.place, {column: it}).text(column) for it in given)))
