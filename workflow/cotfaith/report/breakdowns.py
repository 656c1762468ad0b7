"""A study's figures once more, broken down by each column of `group_by`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from cotfaith.config.run import Config
from cotfaith.kit.rows import coarsest
from cotfaith.kit.study import Study
from cotfaith.kit.views import View
from cotfaith.records import Estimate
from cotfaith.report.exhibits import Exhibit, exhibit_of
from cotfaith.report.findings import Findings
from cotfaith.report.panels import panels_of, shown_in


def _broken_down(view: View, column: str) -> View:
    """The groups go along the axis, or are the lines of a curve. A matrix gets a panel for each."""
    caption = f"{view.caption} The whole stands beside its groups as all."
    view = replace(view, title=f"{view.title}, by {column}", caption=caption, unless={})
    if view.shape == "heatmap":
        return view
    if view.shape == "curve":
        return replace(view, series="group")
    return replace(view, across="group", x_label=column)


def _of_column(
    study: Study[Any],
    config: Config,
    column: str,
    parts: Sequence[Estimate],
    wholes: Sequence[Estimate],
) -> Iterator[Exhibit]:
    """Each headline, and the first figure of each other metric."""
    drawn: set[str] = set()
    for view in (it for it in study.views if it.shape != "tests"):
        if not view.headline and (view.shape == "table" or drawn >= set(view.metrics)):
            continue
        shown = coarsest(shown_in(study.name, view, parts), ["language"])
        if shown:
            drawn.update(view.metrics)
            keys = {replace(it.key, group="") for it in shown}
            shown += [it for it in wholes if it.key in keys]
            name = f"{study.name}_{view.name}.by_" + re.sub(r"[^\w+-]", "_", column)[:60]
            view = _broken_down(view, column)
            yield exhibit_of(
                view, name, panels_of(study.name, view, shown), [*wholes, *parts], config
            )


def breakdowns_of(study: Study[Any], config: Config, findings: Findings) -> Iterator[Exhibit]:
    wholes = [it for it in findings.estimates if it.key.study == study.name]
    by_column = defaultdict(list)
    for it in findings.grouped:
        if it.key.study == study.name:
            by_column[it.key.grouped_by].append(it)
    for column in sorted(by_column):
        yield from _of_column(study, config, column, by_column[column], wholes)
