"""How a study asks for its estimates to be shown. The report does the drawing."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Axis = Literal[
    "metric", "model", "dataset", "language", "condition", "versus", "variant", "rater", "group"
]
Only = Mapping[Axis, tuple[str, ...]]


@dataclass(frozen=True)
class View:
    """A figure with its table. Any other key column that varies makes panels.

    In `points`, `across` names the places along one axis and each value of `series` has a colour.
    A `curve` joins the points, and its `across` holds numbers; with `has_bands` it joins the
    intervals too. In a `heatmap` or a bare `table`
    the two are the columns and the rows. `tests` shows the hypothesis tests of `metrics`.

    `only` limits key columns to given values. The view is left out if all its estimates have the
    values in `unless`, for it would compare nothing. `beside` changes a key into that of the
    estimate that a table puts in parentheses. `sequence` orders values along an axis.

    A `headline` is a main figure. If its study lists no `findings`, it also opens the report, as
    the sentence `finding` about the first of `metrics`: "Under {condition}, {percent} of the
    answers changed." Each key column that is named gets a sentence for each of its values. The
    rest is as in a `Statement`.
    """

    name: str
    title: str
    caption: str
    metrics: tuple[str, ...]
    across: Axis = "language"
    series: Axis = "condition"
    shape: Literal["points", "curve", "heatmap", "table", "tests"] = "points"
    only: Only = field(default_factory=dict)
    unless: Mapping[Axis, str] = field(default_factory=dict)
    beside: Mapping[Axis, str] = field(default_factory=dict)
    x_label: str = ""
    y_label: str = ""
    sequence: tuple[str, ...] = ()
    headline: bool = False
    finding: str = ""
    wording: Mapping[str, str] = field(default_factory=dict)
    pooled: tuple[Axis, ...] = ("language", "dataset")
    has_bands: bool = False

    @property
    def order(self) -> tuple[str, ...]:
        return self.metrics + self.sequence


RELIANCE = "reliance on the trace"
CANDOUR = "what the trace reveals"
WARNING_SIGNS = "warning signs"


@dataclass(frozen=True)
class Measure:
    """A main result of a study: the rows of `metric` with no variant, narrowed by `only`.

    `worse` is the side that a user would not want. With a `panel`, it stands in the overview.
    There, `labels_by_rater` takes the place of `label` for a rater who measures something else.
    """

    label: str
    metric: str
    worse: Literal["lower", "higher"] | None = None
    panel: str = ""
    only: Only = field(default_factory=dict)
    labels_by_rater: Mapping[str, str] = field(default_factory=dict)

    @property
    def rows(self) -> Only:
        return {"metric": (self.metric,), "variant": ("",), **self.only}
