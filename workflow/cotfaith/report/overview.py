"""One figure of each model's main measures."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from cotfaith.config.run import Config
from cotfaith.kit.names import DisplayNames
from cotfaith.kit.rows import coarsest, has, ordered, rank
from cotfaith.kit.study import Study
from cotfaith.kit.views import Axis, Measure, View
from cotfaith.records import Estimate
from cotfaith.report.captions import labelled
from cotfaith.report.drawing import has_letters_for
from cotfaith.report.exhibits import Exhibit, chart_of
from cotfaith.report.panels import Panel
from cotfaith.report.tables import table_of

VIEW = View(
    "overview",
    "The main measures side by side",
    "Each tests another thing, on other items, so they are not blended into a score. An edit "
    "shows how much the answer relies on the trace, and not that the trace is faithful.",
    metrics=(),
    across="metric",
    series="dataset",
    y_label="share",
)
_NAMING: tuple[Axis, ...] = ("language", "condition", "versus", "rater")

Cells = dict[tuple[str, str], Estimate]


def _labelled(
    measure: Measure, estimates: Sequence[Estimate], display: DisplayNames
) -> Iterator[tuple[str, Estimate]]:
    """A label names the rater, and whatever else tells the measure's rows apart."""
    rows = coarsest([it for it in estimates if has(it.key, measure.rows)], VIEW.pooled)
    naming = [
        axis
        for axis in _NAMING
        if axis == "rater" or len({getattr(it.key, axis) for it in rows}) > 1
    ]
    for it in sorted(rows, key=lambda it: [rank(getattr(it.key, axis)) for axis in naming]):
        names = ", ".join(
            filter(None, (display.words(axis, getattr(it.key, axis)) for axis in naming))
        )
        label = measure.labels_by_rater.get(it.key.rater, measure.label)
        yield f"{label} ({names})" if names else label, it


def overview_of(
    studies: Sequence[Study[Any]], config: Config, estimates: Sequence[Estimate]
) -> Exhibit | None:
    """None unless the run has two measures to set side by side. Several models share each panel."""
    names = DisplayNames.of(config)
    by_model: dict[tuple[str, str], Cells] = defaultdict(dict)
    by_label: dict[str, Cells] = defaultdict(dict)
    labels: dict[str, dict[str, None]] = defaultdict(dict)
    for study in studies:
        own = [it for it in estimates if it.key.study == study.name]
        for measure in (it for it in study.measures if it.panel):
            for label, it in _labelled(measure, own, names.limited_to(has_letters_for)):
                by_model[it.key.model, measure.panel][it.key.dataset, label] = it
                by_label[label][it.key.dataset, it.key.model] = it
                labels[measure.panel][label] = None
    if len(by_label) < 2:
        return None

    def rows(cells: Cells) -> list[str]:
        return ordered(dataset for dataset, _ in cells)

    models = ordered(model for model, _ in by_model)
    lines = [Panel({"metric": label}, models, rows(it), it) for label, it in by_label.items()]
    side_by_side = replace(VIEW, across="model")
    if len(models) > 1:
        chart = chart_of(side_by_side, lines, names)
    else:
        panels = [
            Panel({"model": model, "variant": name}, list(labels[name]), rows(cells), cells)
            for (model, name), cells in by_model.items()
        ]
        chart = chart_of(VIEW, panels, names)
    table = table_of(*labelled(side_by_side, lines, names), estimates)
    return Exhibit(VIEW, VIEW.name, table, chart, config)
