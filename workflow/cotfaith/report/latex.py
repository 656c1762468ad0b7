"""A table as LaTeX with booktabs, set to fit a text width of 17 cm at 10 pt.

Lines are broken here and not by LaTeX, so that a table's size is known without another package.
"""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from cotfaith.report.markup import as_printed, latex
from cotfaith.report.tables import Table

# In points. `_GAP` is what LaTeX puts around a column.
_WIDTH, _GAP, _MOST_FOR_LABELS, _MOST_FOR_CELL, _LEAST_FOR_HEADER = 480, 12, 250, 130, 64
_MOST_LINES_IN_FLOAT = 48
# Computer Modern's widths, rounded up. Times is narrower. Any other character counts as 10.5.
_WIDTHS = {
    char: width
    for chars, width in {
        "il.,:;![]'|·": 2.8,
        " fj-": 3.4,
        "rstI()†": 4.0,
        "cez": 4.5,
        "0123456789ago/*–_${}\\^~?": 5.0,
        "bdhknpquvxyJS": 5.6,
        "wABCDEFGHKLNOPQRTUVXYZ&+=<>−": 7.9,
        "m%#": 8.4,
    }.items()
    for char in chars
}

Lines = Sequence[str]


@cache
def _width(text: str) -> float:
    letters = "".join(map(as_printed, text))
    return sum(_WIDTHS.get(it, 10.5) for it in letters)


def _wrapped(text: str, room: float) -> Lines:
    """Lines break between words, never within an interval, and within a word if they must."""
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    if _width(text) <= room:
        return [text]
    lines = [""]
    for word in re.findall(r" ?(?:\[[^\[\]]{,24}\]|[^ /_-]+[/_-]*|[/_-]+)", text):
        for piece in [word] if _width(word.strip()) <= room else word:
            if lines[-1] and _width(lines[-1] + piece) > room:
                lines.append("")
            lines[-1] = (lines[-1] + piece).lstrip()
    return lines


@dataclass(frozen=True)
class _Column:
    """The first of `cells` is its header."""

    cells: Sequence[Lines]
    width: float

    @classmethod
    def within(cls, texts: Sequence[str], room: float) -> "_Column":
        body = [_wrapped(it, room) for it in texts[1:]]
        needed = max(map(_width, [*texts[0].split(), *(line for it in body for line in it), ""]))
        cells = [_wrapped(texts[0], min(room, max(needed, _LEAST_FOR_HEADER))), *body]
        return cls(cells, max(_width(line) for it in cells for line in it) + _GAP)


def _label_columns(columns: Sequence[Sequence[str]]) -> list[_Column]:
    """Narrow ones keep their width, and the wide ones share what is left."""
    widths = sorted(max(map(_width, it)) for it in columns)
    left, room = _MOST_FOR_LABELS - _GAP * float(len(columns)), math.inf
    for index, width in enumerate(widths):
        room = left / (len(widths) - index)
        if width > room:
            break
        left -= width
    return [_Column.within(it, room + 0.01) for it in columns]


def _blocks(table: Table) -> list[list[_Column]]:
    """As few runs of columns as fit, each after the labels. They share their columns' widths."""
    columns = list(zip(*table.texts, strict=True))
    labels = _label_columns(columns[: table.labels])
    values = [_Column.within(it, _MOST_FOR_CELL) for it in columns[table.labels :]]
    room = _WIDTH - sum(it.width for it in labels)
    for count in range(1, len(values) + 1):
        length = math.ceil(len(values) / count)
        if sum(max(it.width for it in values[at::length]) for at in range(length)) <= room:
            break
    return [[*labels, *values[at : at + length]] for at in range(0, len(values), length)]


def _cell(lines: Lines, side: str, level: str) -> str:
    text = r"\\".join(map(latex, lines))
    return (
        rf"\begin{{tabular}}[{level}]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}"
        if lines[1:]
        else text
    )


def _sides(table: Table, block: Sequence[_Column]) -> str:
    return ("l" * table.labels).ljust(len(block), "r")


def _rows(table: Table, block: Sequence[_Column]) -> list[str]:
    sides = _sides(table, block)
    return [
        " & ".join(_cell(*it, "t" if index else "b") for it in zip(row, sides, strict=True))
        + r" \\"
        for index, row in enumerate(zip(*(it.cells for it in block), strict=True))
    ]


def _note_lines(table: Table, block: Sequence[_Column]) -> list[str]:
    """As wide as the table, unless that is very narrow."""
    room = max(_MOST_FOR_LABELS, sum(it.width for it in block) - _GAP)
    return [line for it in table.notes for line in _wrapped(f"† {it}", room)]


def _notes(table: Table, block: Sequence[_Column]) -> list[str]:
    return [
        rf"\multicolumn{{{len(block)}}}{{l}}{{{latex(it)}}} \\" for it in _note_lines(table, block)
    ]


def as_latex(table: Table) -> str:
    """One bare `tabular`. A table too wide for a page goes on below itself."""
    blocks = _blocks(table)
    lines = [rf"\begin{{tabular}}{{{_sides(table, blocks[0])}}}"]
    for block in blocks:
        header, *body = _rows(table, block)
        lines += [r"\midrule" if lines[1:] else r"\toprule", header, r"\midrule", *body]
    return "\n".join([*lines, r"\bottomrule", *_notes(table, blocks[0]), r"\end{tabular}", ""])


def _caption(text: str) -> str:
    """LaTeX breaks it at its spaces, and may do so wherever a line of `_wrapped` ends."""
    words = (r"\allowbreak{}".join(map(latex, _wrapped(it, 100))) for it in text.split())
    return " ".join(words)


def as_captioned_latex(table: Table, caption: str, name: str) -> str:
    """A float, or with `longtable` if it is taller than a page."""
    blocks = _blocks(table)
    label = re.sub(r"[^A-Za-z0-9_.+-]", lambda it: f"{ord(it[0]):x}", name)
    heading = rf"\caption{{{_caption(caption)}}}\label{{tab:{label}}}"
    rows = (row for block in blocks for row in zip(*(it.cells for it in block), strict=True))
    height = sum(max(map(len, row)) for row in rows) + len(blocks)
    height += len(_note_lines(table, blocks[0])) + len(_wrapped(caption, _WIDTH))
    if height <= _MOST_LINES_IN_FLOAT:
        parts = [
            r"\begin{table*}[tp]\centering\sloppy",
            heading + r"\medskip",
            as_latex(table) + r"\end{table*}",
        ]
        return "\n".join([*parts, ""])
    lines = [r"\begingroup\sloppy\setlength{\LTcapwidth}{\linewidth}"]
    for index, block in enumerate(blocks):
        header, *body = _rows(table, block)
        head, again = [r"\toprule", header, r"\midrule"], r"\caption[]{Continued.} \\"
        lines += [
            r"\addtocounter{table}{-1}" * (index > 0)
            + rf"\begin{{longtable}}{{{_sides(table, block)}}}",
            *(again if index else heading + r" \\", *head, r"\endfirsthead"),
            *(again, *head, r"\endhead", *body, r"\bottomrule"),
            *(_notes(table, block) if block is blocks[-1] else ()),
            r"\end{longtable}",
        ]
    return "\n".join([*lines, r"\endgroup", ""])
