"""Estimates as marks with their intervals: points, curves and forests."""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from matplotlib.ticker import MaxNLocator

from cotfaith.kit.rows import as_number, axis_name, ordered
from cotfaith.kit.views import View
from cotfaith.records import POOLED, Estimate
from cotfaith.report.drawing import (
    GRID,
    QUIET,
    Band,
    Chart,
    Drawing,
    Line,
    Mark,
    Point,
    Text,
    colour_of,
    titled,
    width_of,
)
from cotfaith.report.panels import Panel

_TOP, _HEIGHT, _LEAST_WIDTH, _MOST_WIDTH = 16, 90, 112, 420
_BASELINE = "#8c959f"


@dataclass(frozen=True)
class Scale:
    """`base` is the value that means no effect."""

    low: float
    high: float
    ticks: Sequence[float]
    base: float = 0

    @classmethod
    def around(cls, values: Iterable[float], shares: bool = True) -> "Scale":
        """Shares get the whole range from 0 to 1, unless all are small."""
        known = [it for it in values if math.isfinite(it)] or [1]
        low, high = min(0, *known) if shares else min(known), max(0, *known)
        if shares and 0.6 < high <= 1 and low == 0:
            return cls(0, 1, [0, 0.25, 0.5, 0.75, 1])
        high = high if high > low else low + 1
        ticks = MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]).tick_values(low, high)
        step = ticks[1] - ticks[0]
        # An interval that only just passes a tick does not earn a whole further step.
        kept = [round(float(it), 10) for it in ticks if low - 0.6 * step < it < high + 0.6 * step]
        return cls(min(low, kept[0]), max(high, kept[-1]), kept)

    def share(self, value: float) -> float:
        return min(1, max(0, (value - self.low) / (self.high - self.low)))


def _tick(value: float) -> str:
    return f"{value + 0.0:g}".replace("-", "−")


def _name(value: str) -> str:
    return value or "main"


def _key(series: Sequence[str], notes: Collection[str]) -> Drawing:
    key, x, y = Drawing(0, 12), 5.0, 6.0
    for index, name in enumerate(series):
        name = _name(name) if name or len(series) > 1 else ""
        if x > 5 and x + width_of(name) > _MOST_WIDTH:
            x, y = 5, y + 10
        if name:
            key.marks.append(Mark(x, y, index))
            key.texts.append(Text(x + 6, y, name, "start"))
            x += width_of(name) + 20
            key.width = max(key.width, x)
    if notes:
        remark = f"hollow: {min(notes) if len(notes) == 1 else 'see the notes under the table'}"
        if x + width_of(remark) > _MOST_WIDTH:
            x, y = 3, y + 10
        key.texts.append(Text(x, y, remark, "start", QUIET))
        key.width = max(key.width, x + width_of(remark))
    key.height = y + 6
    return key


def _plot(
    drawing: Drawing,
    series: int,
    it: Estimate | None,
    at: Callable[[float | None], Point],
    has_bar: bool = True,
) -> Point | None:
    if it is None:
        return None
    if it.value is None:
        drawing.texts.append(Text(*at(None), "–", colour=colour_of(series)))
        return None
    if has_bar and it.ci_low is not None and it.ci_high is not None:
        drawing.lines.append(Line([at(it.ci_low), at(it.ci_high)], colour_of(series), 0.9))
    drawing.marks.append(Mark(*at(it.value), series, it))
    return at(it.value)


def _above(scale: Scale, x: float, value: float | None) -> Point:
    """An undefined value lies off the scale, so that it is not read as zero."""
    return x, _TOP + _HEIGHT + 3 if value is None else _TOP + _HEIGHT * (1 - scale.share(value))


def _upright_frame(width: float, scale: Scale, x_label: str, y_label: str) -> tuple[Drawing, float]:
    """The drawing, and where its plot begins."""
    left = 17 + width_of(*map(_tick, scale.ticks))
    drawing = Drawing(left + width + 8, _TOP + _HEIGHT + 28)
    for tick in scale.ticks:
        y = _TOP + _HEIGHT * (1 - scale.share(tick))
        colour = _BASELINE if tick == scale.base else GRID
        drawing.lines.append(Line([(left, y), (left + width, y)], colour))
        drawing.texts.append(Text(left - 4, y, _tick(tick), "end", QUIET))
    size = min(7, 7 * (_HEIGHT + 22) / max(1, width_of(y_label)))
    drawing.texts.append(
        Text(5, _TOP + _HEIGHT / 2 + 8 * (size < 7), y_label, "middle", QUIET, 90, size)
    )
    drawing.texts.append(Text(left + width / 2, _TOP + _HEIGHT + 20, x_label, colour=QUIET))
    return drawing, left


def _upright(view: View, panel: Panel, series: Sequence[str], scale: Scale, step: float) -> Drawing:
    width = max(_LEAST_WIDTH, step * len(panel.columns))
    step = width / len(panel.columns)
    drawing, left = _upright_frame(width, scale, _x_label(view), _y_label(view))
    rows = [it for it in series if it in panel.rows]
    for place, column in enumerate(panel.columns):
        middle = left + (place + 0.5) * step
        drawing.texts.append(Text(middle, _TOP + _HEIGHT + 9, _name(column)))
        if column == POOLED and place:
            edge = middle - step / 2
            drawing.lines.append(Line([(edge, _TOP), (edge, _TOP + _HEIGHT)]))
        for index, row in enumerate(rows):
            x = middle + (index - (len(rows) - 1) / 2) * min(7, 0.6 * step / len(rows))

            _plot(
                drawing,
                series.index(row),
                panel.cells.get((row, column)),
                partial(_above, scale, x),
            )
    return titled(drawing, panel.title, left)


def _lying_frame(
    names: Sequence[str],
    step: float,
    width: float,
    scale: Scale,
    label: str,
    tick: Callable[[float], str],
) -> tuple[Drawing, Callable[[float], float]]:
    """The drawing, and the horizontal place of a value."""
    left, bottom = width_of(*names) + 10, _TOP + step * len(names)
    drawing = Drawing(left + width + 14, bottom + 26)

    def x_of(value: float) -> float:
        return left + width * scale.share(value)

    for value in scale.ticks:
        colour = _BASELINE if value == scale.base else GRID
        drawing.lines.append(Line([(x_of(value), _TOP), (x_of(value), bottom)], colour))
        drawing.texts.append(Text(x_of(value), bottom + 7, tick(value), colour=QUIET))
    for place, name in enumerate(names):
        drawing.texts.append(Text(left - 7, _TOP + (place + 0.5) * step, name, "end"))
    drawing.texts.append(Text(left + width / 2, bottom + 18, label, colour=QUIET))
    return drawing, x_of


def _lying(view: View, panel: Panel, series: Sequence[str], scale: Scale, width: float) -> Drawing:
    rows = [it for it in series if it in panel.rows]
    step = 6 + 5 * len(rows)
    names = list(map(_name, panel.columns))
    drawing, x_of = _lying_frame(names, step, width, scale, _y_label(view), _tick)
    for place, column in enumerate(panel.columns):
        for index, row in enumerate(rows):
            y = _TOP + (place + 0.5) * step + 5 * (index - (len(rows) - 1) / 2)

            def at(value: float | None, y: float = y) -> Point:
                return x_of(scale.low) - 3.5 if value is None else x_of(value), y

            _plot(drawing, series.index(row), panel.cells.get((row, column)), at)
    return titled(drawing, panel.title, x_of(scale.low))


def _curve(view: View, panel: Panel, series: Sequence[str], scale: Scale) -> Drawing:
    along = Scale.around(map(float, panel.columns), shares=False)
    drawing, left = _upright_frame(180, scale, _x_label(view), _y_label(view))

    def x_of(value: float) -> float:
        return left + 6 + 168 * along.share(value)

    for tick in along.ticks:
        drawing.texts.append(Text(x_of(tick), _TOP + _HEIGHT + 9, _tick(tick)))
    for row in panel.rows:
        index, points = series.index(row), []
        shift = (index - (len(series) - 1) / 2) * min(1.5, 6 / len(series))
        lows, highs = [], []
        for column in panel.columns:
            at, it = (
                partial(_above, scale, x_of(float(column)) + shift),
                panel.cells.get((row, column)),
            )
            points.append(_plot(drawing, index, it, at, has_bar=not view.has_bands))
            if it and it.ci_low is not None:
                lows.append(at(it.ci_low))
                highs.append(at(it.ci_high))
        if view.has_bands and lows:
            drawing.bands.append(Band([*lows, *reversed(highs)], colour_of(index)))
        drawing.lines.append(Line([it for it in points if it], colour_of(index), 0.9))
    return titled(drawing, panel.title, left)


def _x_label(view: View) -> str:
    return view.x_label or axis_name(view.across)


def _y_label(view: View) -> str:
    return view.y_label or (view.metrics[0] if len(view.metrics) == 1 else "share")


def dot_chart(view: View, panels: Sequence[Panel]) -> Chart:
    """All panels share a scale. Long names stand at the side, where they need no turning."""
    series = ordered((row for panel in panels for row in panel.rows), view.order)
    cells = [it for panel in panels for it in panel.cells.values()]
    ends = (end for it in cells for end in (it.value, it.ci_low, it.ci_high))
    scale = Scale.around(end for end in ends if end is not None)
    columns = {column for panel in panels for column in panel.columns}
    longest, most = width_of(*map(_name, columns)), max(len(it.columns) for it in panels)
    step = max(longest + 2, 2 + 3.2 * max(len(it.rows) for it in panels))
    # Few panels are given more room, up to half a page each, or more for one alone.
    room = {1: 300, 2: 190}.get(len(panels), _LEAST_WIDTH)
    if view.shape == "curve" and all(as_number(it) is not None for it in columns):
        drawings = [_curve(view, it, series, scale) for it in panels]
    elif step * most <= (_MOST_WIDTH if longest < 20 else 200):
        drawings = [
            _upright(view, it, series, scale, max(step, min(64, room / most))) for it in panels
        ]
    else:
        drawings = [_lying(view, it, series, scale, min(room, 220)) for it in panels]
    return Chart(
        drawings, _key(series, {it.note for it in cells if it.note and it.value is not None})
    )


def forest(ratios: Sequence[tuple[str, float, float, float]]) -> Chart:
    """Each row is a name, an odds ratio, and the ends of its interval."""
    logs = [[math.log10(min(1e6, max(1e-6, it))) for it in row[1:]] for row in ratios]
    low = min(-1, math.floor(min(map(min, logs))))
    high = max(1, math.ceil(max(map(max, logs))))
    step = math.ceil((high - low) / 4)
    scale = Scale(low, high, [it for it in range(low, high + 1) if it % step == 0])
    names = [row[0] for row in ratios]
    drawing, x_of = _lying_frame(names, 11, 170, scale, "odds ratio", lambda it: _tick(10**it))
    for place, (value, start, end) in enumerate(logs):
        y = _TOP + (place + 0.5) * 11
        drawing.lines.append(Line([(x_of(start), y), (x_of(end), y)], colour_of(0), 0.9))
        drawing.marks.append(Mark(x_of(value), y, 0))
    return Chart([drawing])
