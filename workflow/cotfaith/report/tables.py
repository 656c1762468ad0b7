"""A view's numbers as Markdown and as LaTeX with booktabs."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from cotfaith.kit.numerals import number
from cotfaith.kit.rows import axis_name, ordered
from cotfaith.kit.views import View
from cotfaith.records import Estimate
from cotfaith.report.panels import Panel

_LATEX = {
    **{char: "\\" + char for char in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "·": r"$\cdot$",
    "†": r"\dag{}",
    "–": "--",
    "−": "$-$",
    "κ": r"$\kappa$",
    "α": r"$\alpha$",
}
_MOST_LATEX_CHARACTERS = 105


@dataclass(frozen=True)
class Cell:
    """`beside` is the estimate in parentheses."""

    main: str = ""
    interval: str = ""
    estimate: Estimate | None = None
    beside: Estimate | None = None
    note: str = ""

    @property
    def aside(self) -> str:
        return f"({number(self.beside.value)})" if self.beside else ""

    @property
    def text(self) -> str:
        return " ".join(filter(None, (self.main, self.interval, self.aside)))


@dataclass(frozen=True)
class Table:
    """The first `labels` columns name a row."""

    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    labels: int

    @property
    def estimates(self) -> list[Estimate]:
        return [
            it for row in self.rows for cell in row for it in (cell.estimate, cell.beside) if it
        ]

    @property
    def notes(self) -> list[str]:
        """What the daggers stand for."""
        cells = (cell for row in self.rows for cell in row if cell.note)
        return sorted({note for cell in cells for note in cell.note.split("; ")})


def bracket(low: float | None, high: float | None) -> str:
    return "" if low is None else f"[{number(low)}, {number(high)}]"


def table_of(view: View, panels: Sequence[Panel], estimates: Sequence[Estimate]) -> Table:
    """A dagger marks an estimate with a note. A matrix has no room for intervals."""
    by_key = {it.key: it for it in estimates} if view.beside else {}
    by_any_rater = {replace(key, rater=""): it for key, it in by_key.items()}

    def cell(it: Estimate | None) -> Cell:
        if it is None:
            return Cell()
        beside = None
        if view.beside:
            key = replace(it.key, **{str(axis): value for axis, value in view.beside.items()})
            beside = by_key.get(key) or by_key.get(replace(key, rater=""))
            beside = beside or (None if key.rater else by_any_rater.get(key))
        interval = "" if view.shape == "heatmap" else bracket(it.ci_low, it.ci_high)
        return Cell(number(it.value) + "†" * bool(it.note), interval, it, beside, it.note)

    columns = ordered((column for panel in panels for column in panel.columns), view.order)
    axes = [*(panels[0].facets if panels else ()), view.series]
    rows = [
        [
            *map(Cell, [*panel.facets.values(), row]),
            *(cell(panel.cells.get((row, it))) for it in columns),
        ]
        for panel in panels
        for row in panel.rows
    ]
    return Table([*map(axis_name, axes), *(it or "main" for it in columns)], rows, len(axes))


def _text_rows(table: Table) -> list[list[str]]:
    return [list(table.header), *([cell.text for cell in row] for row in table.rows)]


def as_markdown(table: Table) -> str:
    def escaped(text: str) -> str:
        return re.sub(
            r"([\\|*`<>&]|(?<![^\W_])_|_(?![^\W_])|\](?=\())", r"\\\1", " ".join(text.split())
        )

    header, *body = [" | ".join(map(escaped, row)) for row in _text_rows(table)]
    rule = " | ".join(["---"] * table.labels + ["--:"] * (len(table.header) - table.labels))
    notes = f"\n† {escaped('; '.join(table.notes))}\n" if table.notes else ""
    return "".join(f"| {line} |\n" for line in [header, rule, *body]) + notes


def _latex(text: str) -> str:
    # A bracket or a star just after a line's end would be read as part of that command.
    return re.sub(r"^[\[*]", r"{\g<0>}", "".join(_LATEX.get(c, c) for c in " ".join(text.split())))


def _blocks(rows: Sequence[Sequence[str]], labels: int) -> list[range]:
    """The columns after the labels, in as few runs of equal length as fit a page's width."""
    widths = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)]
    room = max(45, _MOST_LATEX_CHARACTERS - sum(widths[:labels]))
    length = math.ceil((len(widths) - labels) / math.ceil(sum(widths[labels:]) / room))
    return [range(it, min(it + length, len(widths))) for it in range(labels, len(widths), length)]


def as_latex(table: Table) -> str:
    """A table too wide for a page goes on below itself."""
    rows = _text_rows(table)
    blocks = _blocks(rows, table.labels)
    count = table.labels + len(blocks[0])
    lines = [rf"\begin{{tabular}}{{{('l' * table.labels).ljust(count, 'r')}}}"]
    for block in blocks:
        kept = [*range(table.labels), *block]
        header, *body = [" & ".join(_latex(row[it]) for it in kept) + r" \\" for row in rows]
        lines += [r"\midrule" if lines[1:] else r"\toprule", header, r"\midrule", *body]
    lines.append(r"\bottomrule")
    lines += [rf"\multicolumn{{{count}}}{{l}}{{{_latex('† ' + it)}}} \\" for it in table.notes]
    return "\n".join([*lines, r"\end{tabular}", ""])
