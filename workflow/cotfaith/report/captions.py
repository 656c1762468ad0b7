"""What a figure or a table needs to be read on its own: labels, and a caption with n."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from cotfaith.kit.names import DisplayNames
from cotfaith.kit.rows import axis_name, ordered
from cotfaith.kit.views import Axis, View
from cotfaith.records import POOLED
from cotfaith.report.panels import Panel
from cotfaith.report.tables import Table

# With more languages than this side by side, there is room only for their codes.
_MOST_NAMED = 6


def _columns(view: View, panels: Sequence[Panel]) -> list[str]:
    return ordered((it for panel in panels for it in panel.columns), view.order)


def _rows(view: View, panels: Sequence[Panel]) -> list[str]:
    return ordered((it for panel in panels for it in panel.rows), view.order)


def _coded(view: View, panels: Sequence[Panel], names: DisplayNames) -> dict[Axis, list[str]]:
    """The axes on which languages keep their codes, with those codes."""
    along = {view.across: _columns(view, panels)}
    along |= {view.series: _rows(view, panels)} if view.shape == "heatmap" else {}
    codes = {axis: [it for it in values if it in names.languages] for axis, values in along.items()}
    return {axis: it for axis, it in codes.items() if len(it) > _MOST_NAMED}


def labelled(view: View, panels: Sequence[Panel], names: DisplayNames) -> tuple[View, list[Panel]]:
    """The same, in the same order, with words in place of identifiers."""
    coded = _coded(view, panels, names)

    def words(axis: Axis, values: Iterable[str]) -> dict[str, str]:
        found = {it: it if axis in coded else names.words(axis, it) for it in values}
        counts = Counter(found.values())
        return {
            value: it if counts[it] == 1 and it != POOLED else value for value, it in found.items()
        }

    columns, rows = (
        words(view.across, _columns(view, panels)),
        words(view.series, _rows(view, panels)),
    )
    if POOLED in rows and view.shape != "heatmap" and view.series in ("dataset", "language"):
        rows[POOLED] = f"all {axis_name(view.series)}s"  # a key has no axis that would say of what
    axes = {axis for it in panels for axis in it.facets}
    facets = {axis: words(axis, (it.facets.get(axis, "") for it in panels)) for axis in axes}
    renamed = [
        Panel(
            {axis: facets[axis][value] for axis, value in it.facets.items()},
            [columns[column] for column in it.columns],
            [rows[row] for row in it.rows],
            {(rows[row], columns[column]): cell for (row, column), cell in it.cells.items()},
        )
        for it in panels
    ]
    metrics = tuple(names.words("metric", it) for it in view.metrics)
    return replace(view, metrics=metrics, sequence=(*columns.values(), *rows.values())), renamed


def with_plain_notes(table: Table, names: DisplayNames) -> Table:
    rows = [
        [replace(it, note=names.in_prose(it.note)) if it.note else it for it in row]
        for row in table.rows
    ]
    return replace(table, rows=rows)


def without_repeats(table: Table, caption: str) -> tuple[Table, str]:
    """A column of words that are the same in every row moves into the caption."""
    header, *rows = table.texts
    is_of_tests = not table.estimates
    same = [
        at
        for at, name in enumerate(header)
        if (at < table.labels or (is_of_tests and name in ("measure", "test")))
        and len({row[at] for row in rows}) == 1 < len(rows)
    ]
    kept = [at for at in range(len(header)) if at not in same]
    moved = "; ".join(f"{header[at]}: {rows[0][at]}" for at in same if rows[0][at])
    narrow = Table(
        [header[at] for at in kept],
        [[row[at] for at in kept] for row in table.rows],
        sum(at < table.labels for at in kept),
    )
    return narrow, caption + f" In every row, {moved}." * bool(moved)


def sentence(text: str) -> str:
    return text if text.endswith((".", "?", "!")) or not text else f"{text}."


def caption_of(
    view: View, panels: Sequence[Panel], table: Table, names: DisplayNames, level: float
) -> str:
    """Without the title. `panels` hold identifiers."""
    parts = [sentence(names.in_prose(view.caption))]
    cells = [it for row in table.rows for it in row]
    if sizes := sorted(
        {it.estimate.n for it in cells if it.estimate and it.estimate.value is not None}
    ):
        span = f"{sizes[0]:,}" + f" to {sizes[-1]:,}" * (len(sizes) > 1)
        parts.append(f"Each estimate has n = {span}.")
    # The limits of a shuffled estimate are the range of its draws.
    kinds = {
        bool(it.estimate and it.estimate.method == "permutation") for it in cells if it.interval
    }
    if kinds:
        kind = "ranges of the shuffles" if kinds == {True} else "confidence intervals"
        rest = ", or for shuffled values the range of the shuffles" * (len(kinds) > 1)
        parts.append(f"Intervals are {100 * level:g}% {kind}{rest}.")
    if codes := ordered(it for own in _coded(view, panels, names).values() for it in own):
        parts.append(f"Languages: {', '.join(f'{it} {names.languages[it]}' for it in codes)}.")
    return " ".join(filter(None, parts))
