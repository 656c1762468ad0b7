"""A chart as PNG and PDF, for a paper.

Letters are drawn as outlines. Embedding a font would take most of the report's time, and with none
there is none for a publisher's check to refuse.
"""

import math
from collections import defaultdict
from functools import cache
from io import BytesIO

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_pdf import FigureCanvasPdf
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

_DPI, _MOST_PIXELS = 200, 6000
_ANCHORS = {"start": 0, "middle": 0.5, "end": 1}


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
    inks = defaultdict(list)  # one outline for each colour, since a PDF's time goes by outlines
    for it in (it for it in (*drawing.texts, *numbers) if it.text.strip()):
        inks[it.colour].append(_lettering(it))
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
            [Outline.make_compound_path(*it) for it in inks.values()],
            facecolors=list(inks),
            linewidths=0,
        ),
    ]
    for layer in (it for it in layers if len(it.get_paths())):
        layer.set(transform=transform, zorder=1, snap=False)
        figure.add_artist(layer)


def paint(chart: Chart) -> tuple[bytes, bytes]:
    """As PNG and as PDF. Neither holds a date or follows a matplotlibrc, so reruns are equal."""
    width, height = chart.size
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams["text.parse_math"] = False
        dpi = min(_DPI, _MOST_PIXELS * 72 / max(width, height))
        figure = Figure(figsize=(width / 72, height / 72), dpi=dpi)
        for drawing, x, y in chart.placed():
            to_inches = Affine2D().translate(x, y - height).scale(1 / 72, -1 / 72)
            _draw(figure, drawing, to_inches + figure.dpi_scale_trans)
        png, pdf = BytesIO(), BytesIO()
        FigureCanvasAgg(figure).print_png(png, pil_kwargs={"compress_level": 3})
        FigureCanvasPdf(figure).print_pdf(pdf, metadata={"CreationDate": None})
    return png.getvalue(), pdf.getvalue()
