"""Arranging a view's estimates into panels, for its figure and its table alike."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from cotfaith.kit.rows import AXES, axis_name, has, ordered, rank
from cotfaith.kit.views import Axis, View
from cotfaith.records import POOLED, Estimate


@dataclass(frozen=True)
class Panel:
    """`facets` are the key columns that set it apart from the view's other panels."""

    facets: Mapping[Axis, str]
    columns: Sequence[str]
    rows: Sequence[str]
    cells: Mapping[tuple[str, str], Estimate]

    @property
    def title(self) -> str:
        return " · ".join(
            f"all {axis_name(axis)}s" if value == POOLED else value
            for axis, value in self.facets.items()
            if value
        )


def shown_in(study: str, view: View, estimates: Iterable[Estimate]) -> list[Estimate]:
    shown = [
        it
        for it in estimates
        if it.key.study == study and it.key.metric in view.metrics and has(it.key, view.only)
    ]
    usual = (getattr(it.key, axis) == value for it in shown for axis, value in view.unless.items())
    return [] if view.unless and all(usual) else shown


def _label(estimate: Estimate, axis: Axis) -> str:
    """A group goes by its value, since the title names its column, and the whole is pooled."""
    text: str = getattr(estimate.key, axis)
    if axis != "group":
        return text
    value = text.partition("=")[2]
    return text if value == POOLED else value or POOLED


def panels_of(study: str, view: View, estimates: Iterable[Estimate]) -> list[Panel]:
    shown = shown_in(study, view, estimates)
    naming = []
    for axis in (it for it in AXES if it not in (view.across, view.series)):
        values = {getattr(it.key, axis) for it in shown}
        if len(values) > 1 or (axis in ("model", "dataset", "rater") and values - {"", POOLED}):
            naming.append(axis)
    groups: dict[tuple[str, ...], dict[tuple[str, str], Estimate]] = defaultdict(dict)
    for it in shown:
        place = _label(it, view.series), _label(it, view.across)
        groups[tuple(_label(it, axis) for axis in naming)][place] = it
    return [
        Panel(
            dict(zip(naming, names, strict=True)),
            ordered((column for _, column in groups[names]), view.order),
            ordered((row for row, _ in groups[names]), view.order),
            groups[names],
        )
        for names in sorted(groups, key=lambda names: [rank(it, view.order) for it in names])
    ]


def varying(panels: Sequence[Panel]) -> dict[Axis, list[str]]:
    """The facets in which panels differ, each with its values."""
    values = {
        axis: list(dict.fromkeys(panel.facets[axis] for panel in panels))
        for axis in (panels[0].facets if panels else ())
    }
    return {axis: found for axis, found in values.items() if len(found) > 1}
