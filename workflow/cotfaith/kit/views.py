"""How a study asks for its estimates to be shown. The report does the drawing."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Axis = Literal[
    "metric", "model", "dataset", "language", "condition", "versus", "variant", "rater", "group"
]


@dataclass(frozen=True)
class View:
    """A figure with its table. Any other key column that varies makes panels.

    In `points`, `across` names the places along one axis and each value of `series` has a colour.
    A `curve` joins the points, and its `across` holds numbers. In a `heatmap` or a bare `table`
    the two are the columns and the rows. `tests` shows the hypothesis tests of `metrics`.

    `only` limits key columns to given values. The view is left out if all its estimates have the
    values in `unless`, for it would compare nothing. `beside` changes a key into that of the
    estimate that a table puts in parentheses. `sequence` orders values along an axis.

    A `headline` opens the report and is printed in the terminal, as the sentence `finding` about
    the first of `metrics`: "Under {condition}, {percent} of the answers changed." The values stand
    in place of {percent}, {points} or {number}, and each key column that is named gets a sentence
    for each of its values, in the `wording` given for it. For the columns in `pooled` it gives
    the pooled row, if there is one.
    """

    name: str
    title: str
    caption: str
    metrics: tuple[str, ...]
    across: Axis = "language"
    series: Axis = "condition"
    shape: Literal["points", "curve", "heatmap", "table", "tests"] = "points"
    only: Mapping[Axis, tuple[str, ...]] = field(default_factory=dict)
    unless: Mapping[Axis, str] = field(default_factory=dict)
    beside: Mapping[Axis, str] = field(default_factory=dict)
    x_label: str = ""
    y_label: str = ""
    sequence: tuple[str, ...] = ()
    headline: bool = False
    finding: str = ""
    wording: Mapping[str, str] = field(default_factory=dict)
    pooled: tuple[Axis, ...] = ("language", "dataset")

    @property
    def order(self) -> tuple[str, ...]:
        return self.metrics + self.sequence
