"""Charts as PDF and PNG files for a paper, set to the width of its text.

Letters are drawn as outlines. Embedding a font would take most of the report's time, and with none
there is none for a publisher's check to refuse.
"""

import math
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path as Outline
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D, Transform

from cotfaith.report.drawing import (
    BAND_OPACITY,
    FONT,
    OUTLINES,
    TILE_TEXT_SIZE,
    Chart,
    Drawing,
    Text,
    width_of,
)

_TEXT_WIDTH, _TEXT_HEIGHT = 490, 680
_DPI, _MOST_PIXELS = 200, 6000
_STYLE = {"text.parse_math": False, "text.usetex": False, "savefig.bbox": "standard"}
_ANCHORS = {"start": 0, "middle": 0.5, "end": 1}


def _placed(chart: Chart) -> Iterator[tuple[Drawing, float, float]]:
    step = max(it.width for it in chart.panels)
    across = max(1, int(_TEXT_WIDTH // step))
    across = 2 if (len(chart.panels), across) == (4, 3) else across
    y = 0.0
    if chart.key:
        yield chart.key, 0, 0
        y = chart.key.height
    for start in range(0, len(chart.panels), across):
        row = chart.panels[start : start + across]
        yield from ((it, index * step, y) for index, it in enumerate(row))
        y += max(it.height for it in row)


def _size(chart: Chart) -> tuple[float, float]:
    corners = [(x + it.width, y + it.height) for it, x, y in _placed(chart)]
    return max(x for x, _ in corners), max(y for _, y in corners)


def fits_a_page(chart: Chart) -> bool:
    return _size(chart)[1] <= _TEXT_HEIGHT


@cache
def _letters(text: str) -> Outline:
    """At size 1, with y downwards and the middle of the line at 0."""
    path = TextPath((0, -36), text, 100, FontProperties(FONT))
    return Outline(path.vertices * np.array([0.01, -0.01]), path.codes)


def _lettering(it: Text) -> Outline:
    turn = math.radians(it.angle)
    rotation = np.array([[math.cos(turn), -math.sin(turn)], [math.sin(turn), math.cos(turn)]])
    letters = _letters(it.text)
    start = np.array([_ANCHORS[it.anchor] * width_of(it.text, size=1), 0])
    points = it.size * (letters.vertices - start) @ rotation + np.array([it.x, it.y])
    return Outline(points, letters.codes)


def _draw(figure: Figure, drawing: Drawing, transform: Transform) -> None:
    lines, tiles, marks = [it for it in drawing.lines if it.points], drawing.tiles, drawing.marks
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    numbers = [
        Text(it.x + it.width / 2, it.y + it.height / 2, it.text, colour=it.ink, size=TILE_TEXT_SIZE)
        for it in tiles
    ]
    texts = [it for it in (*drawing.texts, *numbers) if it.text.strip()]
    layers = [
        PolyCollection(
            [it.points for it in drawing.bands],
            facecolors=[(it.colour, BAND_OPACITY) for it in drawing.bands],
            linewidths=0,
        ),
        LineCollection(
            [it.points for it in lines],
            colors=[it.colour for it in lines],
            linewidths=[it.width for it in lines],
        ),
        PolyCollection(
            [square * (it.width, it.height) + (it.x, it.y) for it in tiles],
            facecolors=[it.fill for it in tiles],
            linewidths=0,
        ),
        PolyCollection(
            [np.add(OUTLINES[it.series % len(OUTLINES)], (it.x, it.y)) for it in marks],
            facecolors=[it.fill for it in marks],
            edgecolors=[it.colour for it in marks],
            linewidths=0.6,
        ),
        PathCollection(
            list(map(_lettering, texts)), facecolors=[it.colour for it in texts], linewidths=0
        ),
    ]
    for layer in (it for it in layers if len(it.get_paths())):
        layer.set(transform=transform, zorder=1, snap=False)
        figure.add_artist(layer)


def write_figure(chart: Chart, stem: Path) -> None:
    """Neither file holds a date, so reruns are identical."""
    width, height = _size(chart)
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(width / 72, height / 72))
        for drawing, x, y in _placed(chart):
            to_inches = Affine2D().translate(x, y - height).scale(1 / 72, -1 / 72)
            _draw(figure, drawing, to_inches + figure.dpi_scale_trans)
        dpi = min(_DPI, _MOST_PIXELS * 72 / max(width, height))
        figure.savefig(f"{stem}.png", dpi=dpi, pil_kwargs={"compress_level": 3})
        figure.savefig(f"{stem}.pdf", metadata={"CreationDate": None})
