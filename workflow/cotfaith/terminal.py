"""Plain text for the terminal. A row stays on one line, so that it can be searched."""

import re
from collections.abc import Collection, Sequence
from itertools import starmap

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """A model's text, or a stranger's bundle, must not steer the terminal."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def dollars(usd: float) -> str:
    """An amount below a cent is not shown as nothing."""
    return f"${usd:,.2f}" if usd >= 0.1 or not usd else f"${max(usd, 0.0001):.2g}"


def number(value: float | None) -> str:
    return "undefined" if value is None else f"{value + 0.0:.4g}"


def with_interval(value: float | None, low: float | None, high: float | None) -> str:
    return number(value) + ("" if low is None else f" [{number(low)}, {number(high)}]")


def aligned(rows: Sequence[Sequence[str]], right: Collection[int] = ()) -> str:
    """A table that is never cut to the terminal's width, so a path or number stays whole."""
    from rich.cells import cell_len  # the environments of the steps do not list it

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(index: int, cell: str) -> str:
        room = " " * (widths[index] - cell_len(cell))
        return room + cell if index in right else cell + room

    return "\n".join("  ".join(starmap(padded, enumerate(row))).rstrip() for row in rows)


def grid(rows: Sequence[Sequence[str]]) -> str:
    """A table of any text. A column that is empty below its first row is left out."""
    cells = [[printable(" ".join(cell.split())) for cell in row] for row in rows]
    columns = [it for it in zip(*cells, strict=True) if any(it[1:] or it)]
    return aligned(list(zip(*columns, strict=True)))
