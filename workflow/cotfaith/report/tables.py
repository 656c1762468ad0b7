"""A view's numbers as a table, and that as Markdown."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cotfaith.kit.numerals import number
from cotfaith.kit.rows import axis_name, ordered
from cotfaith.kit.views import View
from cotfaith.records import Estimate
from cotfaith.report.markup import markdown
from cotfaith.report.panels import Panel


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
    def texts(self) -> list[list[str]]:
        """The header, and then the rows."""
        return [list(self.header), *([cell.text for cell in row] for row in self.rows)]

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


def as_markdown(table: Table, caption: str = "") -> str:
    header, *body = [" | ".join(map(markdown, row)) for row in table.texts]
    rule = " | ".join(["---"] * table.labels + ["--:"] * (len(table.header) - table.labels))
    below = [caption, *(f"† {it}" for it in table.notes)]
    lines = [f"| {line} |\n" for line in [header, rule, *body]]
    return "".join([*lines, *(f"\n{markdown(it)}\n" for it in below if it)])
