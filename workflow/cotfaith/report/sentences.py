"""The findings in plain sentences, made from the views that are headlines."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from cotfaith.kit.study import Study
from cotfaith.kit.views import Axis, View
from cotfaith.records import POOLED, Estimate, Key
from cotfaith.report.panels import AXES, axis_name, rank, shown_in
from cotfaith.report.tables import number

_MOST_LISTED = 4
_VALUE = re.compile(r"\{(percent|points|number)\}")


@dataclass(frozen=True)
class Value:
    """`whose` tells it from the sentence's other values."""

    estimate: Estimate
    main: str
    interval: str
    whose: str

    def __str__(self) -> str:
        return " ".join(filter(None, (self.main, self.interval, self.whose)))


@dataclass(frozen=True)
class Sentence:
    """`scope` says what all its values are of, and `notes` what its daggers mean."""

    parts: Sequence[str | Value]
    scope: str
    notes: str

    def __str__(self) -> str:
        remarks = "; ".join(filter(None, (self.scope, self.notes)))
        return "".join(map(str, self.parts)) + (f" ({remarks})" if remarks else "")


def hundredths(value: float) -> str:
    """A rare event must not read as none, nor a nearly certain one as all."""
    size = abs(100 * value)
    if 0 < size < 0.095:
        return f"{100 * value:.1g}".replace("-", "−")
    places = 1 if 0 < size < 9.95 or 99.5 <= size < 100 else 0
    shown = min(99.9, 100 * value) if 0 < value < 1 else 100 * value
    return f"{shown + 0.0:.{places}f}".removesuffix(".0").replace("-", "−")


def _value(view: View, it: Estimate, unit: str, axes: Sequence[Axis]) -> Value:
    write = number if unit == "number" else hundredths
    suffix = {"percent": "%", "points": " points"}.get(unit, "")
    ends = [write(end) for end in (it.ci_low, it.ci_high) if end is not None]
    names = (_named(view, axis, it.key) or "main" * (axis == "variant") for axis in axes)
    whose = ", ".join(filter(None, names))
    sign = "+" if unit == "points" and (it.value or 0) > 0 else ""
    main = sign + write(it.value or 0) + suffix + "†" * bool(it.note)
    return Value(it, main, f"[{', '.join(ends)}]" if ends else "", whose and f"({whose})")


def _named(view: View, axis: Axis, key: Key) -> str:
    value = getattr(key, axis)
    if axis == "versus" and value:
        label = {view.series: view.y_label, view.across: view.x_label}.get(axis)
        return f"{label if label and view.shape == 'heatmap' else axis} {value}"
    return f"all {axis_name(axis)}s" if value == POOLED else value


def coarsest(view: View, estimates: Sequence[Estimate]) -> list[Estimate]:
    """Either a pooled row or its parts, and never both."""
    kept = list(estimates)
    for axis in AXES:
        rows: dict[Key, list[Estimate]] = defaultdict(list)
        for it in kept:
            rows[replace(it.key, **{axis: ""})].append(it)
        kept = []
        for row in rows.values():
            wanted = [
                it for it in row if (getattr(it.key, axis) == POOLED) == (axis in view.pooled)
            ]
            kept += wanted or row
    return kept


def _sentence(
    view: View, template: str, slots: Sequence[Axis], estimates: Sequence[Estimate]
) -> Sentence:
    before, unit, after = _VALUE.split(template, maxsplit=1)
    key = estimates[0].key
    differing = [it for it in AXES if len({getattr(each.key, it) for each in estimates}) > 1]
    shared = [it for it in AXES if it not in (*differing, *slots, "metric", "condition")]
    scope = [_named(view, it, key) for it in shared]
    parts: list[str | Value] = []
    if len(estimates) <= _MOST_LISTED:
        for index, it in enumerate(estimates):
            joint = " and " if index == len(estimates) - 1 else ", "
            parts += [joint * (index > 0), _value(view, it, unit, differing)]
    else:
        # A range is made of its extremes, which is where the doubtful estimates tend to be.
        sound = [it for it in estimates if not it.note]
        ranked = sorted(sound if len(sound) > 1 else estimates, key=lambda it: it.value or 0)
        low, high = (_value(view, it, unit, differing) for it in (ranked[0], ranked[-1]))
        parts = ["between ", low, " and ", high]
        if low.estimate.value == high.estimate.value:
            parts = [replace(low, interval="", whose="")]
        left_out = len(estimates) - len(ranked)
        scope.append(
            f"over {len(ranked)} estimates" + f", without {left_out} marked †" * (left_out > 0)
        )
    noted = [it.estimate.note for it in parts if isinstance(it, Value) and it.estimate.note]
    notes = sorted({note for several in noted for note in several.split("; ")})
    names = {axis: view.wording.get(getattr(key, axis), getattr(key, axis)) for axis in slots}
    whole = [it for it in (before.format(**names), *parts, after.format(**names)) if it]
    if not before and whole[0] == "between ":
        whole[0] = "Between "
    return Sentence(whole, ", ".join(filter(None, scope)), "; ".join(f"† {it}" for it in notes))


def sentences_of(study: Study[Any], estimates: Sequence[Estimate]) -> Iterator[Sentence]:
    """A headline with no sentence of its own is given under its title."""
    for view in (it for it in study.views if it.headline):
        title = view.title.replace("{", "{{").replace("}", "}}")
        plain = title + (", {metric}" if len(view.metrics) > 1 else "") + ": {number}."
        template = view.finding or plain
        slots = [axis for axis in AXES if f"{{{axis}}}" in template]
        metrics = view.metrics if "metric" in slots else view.metrics[:1]
        shown = shown_in(study.name, replace(view, metrics=metrics), estimates)
        # A matrix's diagonal is its control.
        shown = [it for it in shown if not it.key.versus or it.key.versus != it.key.language]
        known = coarsest(view, [it for it in shown if it.value is not None])
        known.sort(key=lambda it: [rank(getattr(it.key, axis), view.order) for axis in AXES])
        groups = defaultdict(list)
        for it in known:
            groups[tuple(getattr(it.key, axis) for axis in slots)].append(it)
        for members in groups.values():
            yield _sentence(view, template, slots, members)
