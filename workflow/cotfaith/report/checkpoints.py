"""Each main measure of a study as a line over training, and the tests of those lines."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from cotfaith.config.run import Config
from cotfaith.kit.rows import AXES, ordered
from cotfaith.kit.study import Study
from cotfaith.kit.trends import TREND, Line, lines_of
from cotfaith.kit.views import View
from cotfaith.records import Estimate, Key
from cotfaith.report.exhibits import Exhibit, exhibit_of, exhibit_of_tests
from cotfaith.report.findings import Findings
from cotfaith.report.panels import Panel

_CURVE = View(
    "",
    "",
    "A line for each series of checkpoints, with the band of its intervals.",
    metrics=(),
    across="variant",
    series="model",
    shape="curve",
    x_label="step",
    has_bands=True,
)
_TESTS = View(
    "trends",
    "Tests of the trends over training",
    "The effect is the change from the first step to the last, along a line that is fitted within "
    "items. The values are those at the two steps.",
    metrics=(),
    shape="tests",
)


def _panels(lines: Mapping[Key, Line]) -> list[Panel]:
    naming = [
        axis
        for axis in AXES
        if axis in ("dataset", "rater")
        or (axis != "model" and len({getattr(it, axis) for it in lines}) > 1)
    ]
    places: dict[tuple[str, ...], dict[tuple[str, str], Estimate]] = defaultdict(dict)
    for key, line in sorted(lines.items()):
        for step, it in line.items():
            places[tuple(getattr(key, axis) for axis in naming)][key.model, str(step)] = it
    return [
        Panel(
            {axis: name for axis, name in zip(naming, names, strict=True) if name},
            ordered(step for _, step in cells),
            ordered(series for series, _ in cells),
            cells,
        )
        for names, cells in places.items()
    ]


def checkpoints_of(study: Study[Any], config: Config, findings: Findings) -> Iterator[Exhibit]:
    own = [it for it in findings.estimates if it.key.study == study.name]
    for measure in study.measures:
        if lines := lines_of(measure, config, own):
            name = ".".join([measure.metric, *(it[0] for it in measure.only.values() if it[0])])
            title = f"Over training: {measure.label}"
            view = replace(_CURVE, name=name, title=title, metrics=(measure.metric,))
            yield exhibit_of(view, f"{study.name}_trend_{name}", _panels(lines), own, config)
    if tests := [
        it for it in findings.comparisons if (it.key.study, it.kind) == (study.name, TREND)
    ]:
        yield exhibit_of_tests(_TESTS, f"{study.name}_trends", tests, config)
