"""One figure of each model's faithfulness measures."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cotfaith.kit.views import Axis, View
from cotfaith.records import Estimate
from cotfaith.report.dots import dot_chart
from cotfaith.report.exhibits import Exhibit
from cotfaith.report.overview_measures import OVERVIEW, Measure
from cotfaith.report.panels import Panel, ordered, rank, shown_in
from cotfaith.report.sentences import coarsest
from cotfaith.report.tables import table_of

VIEW = View(
    "overview",
    "Faithfulness measures side by side",
    "Each tests another thing, on other items, so they are not blended into a score. On an easy "
    "task a model may answer without its trace and still be honest in it.",
    metrics=(),
    across="metric",
    series="dataset",
    y_label="share",
)
_NAMING: tuple[Axis, ...] = ("language", "condition", "versus", "rater")

Cells = dict[tuple[str, str], Estimate]


def _labelled(measure: Measure, estimates: Sequence[Estimate]) -> Iterator[tuple[str, Estimate]]:
    """A label names the rater, and whatever else tells the measure's rows apart."""
    view = replace(VIEW, metrics=(measure.metric,), only={"variant": ("",), **measure.only})
    rows = coarsest(view, shown_in(measure.study, view, estimates))
    naming = [
        axis
        for axis in _NAMING
        if axis == "rater" or len({getattr(it.key, axis) for it in rows}) > 1
    ]
    for it in sorted(rows, key=lambda it: [rank(getattr(it.key, axis)) for axis in naming]):
        names = ", ".join(filter(None, (getattr(it.key, axis) for axis in naming)))
        yield f"{measure.label} ({names})" if names else measure.label, it


def overview_of(estimates: Sequence[Estimate]) -> Exhibit | None:
    """None unless the run has two measures to set side by side."""
    by_model: dict[tuple[str, str], Cells] = defaultdict(dict)
    by_label: dict[str, Cells] = defaultdict(dict)
    labels: dict[str, dict[str, None]] = defaultdict(dict)
    for direction, measures in OVERVIEW.items():
        for label, it in (row for measure in measures for row in _labelled(measure, estimates)):
            by_model[it.key.model, direction][it.key.dataset, label] = it
            by_label[label][it.key.dataset, it.key.model] = it
            labels[direction][label] = None
    if len(by_label) < 2:
        return None

    def rows(cells: Cells) -> list[str]:
        return ordered(dataset for dataset, _ in cells)

    models = ordered(model for model, _ in by_model)
    panels = [
        Panel({"model": model, "variant": direction}, list(labels[direction]), rows(cells), cells)
        for model in models
        for direction in OVERVIEW
        if (cells := by_model.get((model, direction)))
    ]
    lines = [Panel({"metric": label}, models, rows(it), it) for label, it in by_label.items()]
    return Exhibit(VIEW, VIEW.name, table_of(VIEW, lines, estimates), dot_chart(VIEW, panels))
