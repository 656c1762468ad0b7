"""Estimates as a grid of tiles, each with its number."""

import math
from collections.abc import Sequence
from functools import cache
from statistics import median

import matplotlib
from matplotlib.colors import to_hex

from cotfaith.kit.rows import axis_name
from cotfaith.kit.views import View
from cotfaith.report.drawing import (
    INK,
    QUIET,
    TILE_TEXT_SIZE,
    Chart,
    Drawing,
    Text,
    Tile,
    titled,
    width_of,
)
from cotfaith.report.panels import Panel

_TOP, _SHADES = 15, 100
_UNDEFINED = "#d0d3d7"


@cache
def _shade(step: int) -> str:
    return to_hex(matplotlib.colormaps["Blues" if step >= 0 else "Oranges"](abs(step) / _SHADES))


def _colours(value: float | None, reach: float) -> tuple[str, str]:
    """Of a tile and of its text."""
    if value is None:
        return _UNDEFINED, INK
    share = max(-1, min(1, value / reach))
    return _shade(round(share * _SHADES)), "#ffffff" if abs(share) > 0.62 else INK


def _short(value: float | None) -> str:
    if value is None:
        return "–"
    size = abs(value)
    text = f"{size:.2f}".removeprefix("0") if size < 9.995 else f"{size:.0f}"
    text = "1" if text == "1.00" else text
    return "−" + text if value <= -0.005 else text


def _map(view: View, panel: Panel, reach: float) -> Drawing:
    labels = {place: _short(it.value) + "†" * bool(it.note) for place, it in panel.cells.items()}
    least = width_of(*labels.values(), size=TILE_TEXT_SIZE) + 0.8
    width = max(least, min(30, 190 / len(panel.columns)))
    height = max(10.5, min(19, 150 / len(panel.rows)))
    longest = width_of(*panel.columns)
    is_turned = longest > width + 1
    left = 17 + width_of(*panel.rows)
    left = max(left, 0.72 * width_of(panel.columns[0]) - width / 2) if is_turned else left
    bottom = _TOP + height * len(panel.rows)
    below = 0.72 * longest + 8 if is_turned else 11
    drawing = Drawing(left + width * len(panel.columns) + 6, bottom + below + 15)
    for down, row in enumerate(panel.rows):
        y = _TOP + down * height
        drawing.texts.append(Text(left - 3, y + height / 2, row, "end"))
        for along, column in enumerate(panel.columns):
            if it := panel.cells.get((row, column)):
                fill, ink = _colours(it.value, reach)
                box = left + along * width, y, width - 0.4, height - 0.4
                drawing.tiles.append(Tile(*box, fill, labels[row, column], ink, it))
    for along, column in enumerate(panel.columns):
        x = left + (along + 0.5) * width
        drawing.texts.append(
            Text(x, bottom + 4, column, "end", angle=45)
            if is_turned
            else Text(x, bottom + 6, column)
        )
    middle = left + width * len(panel.columns) / 2
    across = view.x_label or axis_name(view.across)
    drawing.texts.append(Text(middle, bottom + below + 6, across, colour=QUIET))
    side = view.y_label or axis_name(view.series)
    level = max((_TOP + bottom) / 2, 12 + width_of(side) / 2)
    drawing.texts.append(Text(5, level, side, colour=QUIET, angle=90))
    return titled(drawing, panel.title, left)


def _key(name: str, low: float, reach: float, is_capped: bool) -> Drawing:
    left = width_of(name) + 24
    key = Drawing(left + 110, 13)
    key.texts.append(Text(2, 6, name, "start"))
    for step in range(20):
        fill, _ = _colours(low + (reach - low) * step / 19, reach)
        key.tiles.append(Tile(left + 4 * step, 3, 4.2, 6, fill))
    key.texts.append(Text(left - 3, 6, f"{low:g}".replace("-", "−"), "end", QUIET))
    key.texts.append(Text(left + 83, 6, f"{'≥ ' * is_capped}{reach:g}", "start", QUIET))
    return key


def heat_chart(view: View, panels: Sequence[Panel]) -> Chart:
    """Colours run from 0 to 1, or further if values do. An outlier does not wash out the rest."""
    values = [it.value for panel in panels for it in panel.cells.values() if it.value is not None]
    sizes = [abs(it) for it in values] or [0]
    reach = max(1, math.ceil(2 * min(max(sizes), 2 * median(sizes))) / 2)
    low = -reach if min(values, default=0) < 0 else 0
    name = view.metrics[0] if len(view.metrics) == 1 else "value"
    return Chart(
        [_map(view, it, reach) for it in panels], _key(name, low, reach, max(sizes) > reach)
    )
