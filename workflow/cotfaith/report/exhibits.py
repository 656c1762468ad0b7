"""Each view as a chart with its table, and their files for a paper."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from cotfaith.config.run import Config
from cotfaith.files import write_text
from cotfaith.kit.names import DisplayNames
from cotfaith.kit.study import Study
from cotfaith.kit.views import Axis, View
from cotfaith.records import Comparison, Estimate
from cotfaith.report.captions import (
    caption_of,
    labelled,
    sentence,
    with_plain_notes,
    without_repeats,
)
from cotfaith.report.comparisons import comparison_table, comparisons_of, odds_chart
from cotfaith.report.dots import dot_chart
from cotfaith.report.drawing import Chart, has_letters_for
from cotfaith.report.findings import Findings
from cotfaith.report.heatmaps import heat_chart
from cotfaith.report.latex import as_captioned_latex, as_latex
from cotfaith.report.panels import Panel, panels_of, varying
from cotfaith.report.tables import Table, as_markdown, table_of

_MOST_PANELS_AT_ONCE, _MOST_CELLS_AT_ONCE = 9, 300


@dataclass(frozen=True)
class Exhibit:
    """`panels` hold identifiers, and the table and the chart their labels."""

    view: View
    name: str
    table: Table
    chart: Chart | None
    config: Config
    panels: Sequence[Panel] = ()

    @cached_property
    def names(self) -> DisplayNames:
        return DisplayNames.of(self.config)

    @cached_property
    def is_large(self) -> bool:
        return len(self.table.rows) * len(self.table.header) > _MOST_CELLS_AT_ONCE

    @property
    def filters(self) -> Mapping[Axis, Sequence[str]]:
        """The facets by which a reader picks among many panels."""
        return varying(self.panels) if len(self.panels) > _MOST_PANELS_AT_ONCE else {}

    @property
    def caption(self) -> str:
        level = self.config.report.confidence
        return caption_of(self.view, self.panels, self.table, self.names, level)

    @property
    def stems(self) -> list[str]:
        """The names of its files, without their endings."""
        return [f"{self.name}.{it}" for it in _parts(self)] or [self.name]


def chart_of(view: View, panels: Sequence[Panel], names: DisplayNames) -> Chart:
    draw = heat_chart if view.shape == "heatmap" else dot_chart
    return draw(*labelled(view, panels, names.limited_to(has_letters_for)))


def exhibit_of(
    view: View, name: str, panels: Sequence[Panel], estimates: Sequence[Estimate], config: Config
) -> Exhibit:
    names = DisplayNames.of(config)
    chart = None if view.shape == "table" else chart_of(view, panels, names)
    table = table_of(*labelled(view, panels, names), estimates)
    return Exhibit(view, name, table, chart, config, panels)


def exhibit_of_tests(view: View, name: str, tests: Sequence[Comparison], config: Config) -> Exhibit:
    names = DisplayNames.of(config)
    return Exhibit(view, name, comparison_table(tests, names), odds_chart(tests, names), config)


def _is_one_place_a_model(view: View, panels: Sequence[Panel]) -> bool:
    """The models then go along the axis, where they can be compared."""
    places = {column for it in panels for column in it.columns}
    return view.shape == "points" and len(places) == 1 and "model" in varying(panels)


def exhibits_of(study: Study[Any], config: Config, findings: Findings) -> Iterator[Exhibit]:
    estimates = [it for it in findings.estimates if it.key.study == study.name]
    for view in study.views:
        name = f"{study.name}_{view.name}"
        if view.shape == "tests":
            if tests := comparisons_of(study.name, view, findings.comparisons):
                yield exhibit_of_tests(view, name, tests, config)
        elif panels := panels_of(study.name, view, estimates):
            if _is_one_place_a_model(view, panels):
                view = replace(view, across="model", x_label="")
                panels = panels_of(study.name, view, estimates)
            yield exhibit_of(view, name, panels, estimates, config)


def _parts(exhibit: Exhibit) -> dict[str, list[int]]:
    """Panels that overflow a page are split by all facets but the first, which is mostly model."""
    parts = defaultdict(list)
    axes = list(varying(exhibit.panels))[1:]
    if exhibit.chart and axes and not exhibit.chart.fits_a_page:
        for index, panel in enumerate(exhibit.panels):
            parts[".".join(panel.facets[it] or "main" for it in axes)].append(index)
    names = [re.sub(r"[^\w.+-]", "_", it)[:120] for it in parts]
    is_clear = len({it.casefold() for it in names}) == len(names)
    return {
        name if is_clear else f"{number}.{name}": indices
        for number, (name, indices) in enumerate(zip(names, parts.values(), strict=True), 1)
    }


def write_tables(exhibit: Exhibit, tables: Path) -> None:
    name, table = exhibit.name, with_plain_notes(exhibit.table, exhibit.names)
    caption = f"{sentence(exhibit.view.title)} {exhibit.caption}".replace("`", "")
    write_text(tables / f"{name}.md", as_markdown(table, caption))
    write_text(tables / f"{name}.tex", as_latex(table))
    write_text(
        tables / f"{name}.captioned.tex", as_captioned_latex(*without_repeats(table, caption), name)
    )


def for_paper(exhibit: Exhibit, estimates: Sequence[Estimate]) -> Iterator[Exhibit]:
    """The exhibit, or its parts if it overflows a page."""
    chart, parts = exhibit.chart, _parts(exhibit)
    if not (chart and parts):
        yield exhibit
        return
    for stem, indices in zip(exhibit.stems, parts.values(), strict=True):
        panels = [exhibit.panels[it] for it in indices]
        table = table_of(*labelled(exhibit.view, panels, exhibit.names), estimates)
        part = replace(chart, panels=[chart.panels[it] for it in indices])
        yield replace(exhibit, name=stem, table=table, chart=part, panels=panels)
