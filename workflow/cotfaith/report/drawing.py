"""A figure as plain shapes, so that the page and the paper show one and the same picture.

Lengths are in points, from the top left corner. The page needs each mark as a link, and a run may
have hundreds of panels, which matplotlib's own axes would take minutes to lay out.
"""

import math
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

from matplotlib import font_manager, ft2font

from cotfaith.records import Estimate

FONT = "DejaVu Sans"
TEXT_SIZE, TILE_TEXT_SIZE = 7.0, 5.6
BAND_OPACITY = 0.16
_TEXT_WIDTH, _TEXT_HEIGHT = 490, 680
INK, QUIET, GRID = "#1c2128", "#59636e", "#e4e7eb"
# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")

Point = tuple[float, float]


def _polygon(corners: int, radius: float, degrees: float) -> list[Point]:
    angles = (math.radians(degrees + 360 * it / corners) for it in range(corners))
    return [(round(radius * math.cos(it), 2), round(radius * math.sin(it), 2)) for it in angles]


# Seven outlines for eight colours, so that a ninth series does not look like the first.
OUTLINES = (
    _polygon(16, 2.0, 0),
    _polygon(4, 2.5, 45),
    _polygon(3, 2.6, -90),
    _polygon(4, 2.5, 0),
    _polygon(3, 2.6, 90),
    _polygon(3, 2.6, 180),
    _polygon(3, 2.6, 0),
)


@dataclass(frozen=True, slots=True)
class Text:
    """Centred on `y`. A positive `angle` turns it anticlockwise about its anchor."""

    x: float
    y: float
    text: str
    anchor: Literal["start", "middle", "end"] = "middle"
    colour: str = INK
    angle: float = 0
    size: float = TEXT_SIZE


@dataclass(frozen=True, slots=True)
class Line:
    points: Sequence[Point]
    colour: str = GRID
    width: float = 0.6


@dataclass(frozen=True, slots=True)
class Band:
    """A faint area within `points`, behind everything else."""

    points: Sequence[Point]
    colour: str


@dataclass(frozen=True, slots=True)
class Mark:
    """Hollow if its estimate has a note."""

    x: float
    y: float
    series: int
    estimate: Estimate | None = None

    @property
    def colour(self) -> str:
        return colour_of(self.series)

    @property
    def fill(self) -> str:
        return "#ffffff" if self.estimate and self.estimate.note else self.colour


@dataclass(frozen=True, slots=True)
class Tile:
    x: float
    y: float
    width: float
    height: float
    fill: str
    text: str = ""
    ink: str = INK
    estimate: Estimate | None = None


@dataclass
class Drawing:
    width: float
    height: float
    lines: list[Line] = field(default_factory=list)
    tiles: list[Tile] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)
    bands: list[Band] = field(default_factory=list)


@dataclass(frozen=True)
class Chart:
    """`key` explains the colours of all panels."""

    panels: Sequence[Drawing]
    key: Drawing | None = None

    def placed(self) -> Iterator[tuple[Drawing, float, float]]:
        """Each drawing with its corner, set to the width of a paper's text."""
        step = max(it.width for it in self.panels)
        across = max(1, int(_TEXT_WIDTH // step))
        across = 2 if (len(self.panels), across) == (4, 3) else across
        y = 0.0
        if self.key:
            yield self.key, 0, 0
            y = self.key.height
        for start in range(0, len(self.panels), across):
            row = self.panels[start : start + across]
            yield from ((it, index * step, y) for index, it in enumerate(row))
            y += max(it.height for it in row)

    @property
    def size(self) -> tuple[float, float]:
        corners = [(x + it.width, y + it.height) for it, x, y in self.placed()]
        return max(x for x, _ in corners), max(y for _, y in corners)

    @property
    def fits_a_page(self) -> bool:
        return self.size[1] <= _TEXT_HEIGHT


def colour_of(series: int) -> str:
    return COLOURS[series % len(COLOURS)]


@cache
def _advance(char: str) -> float:
    font = font_manager.get_font(font_manager.findfont(FONT))
    if not font.get_char_index(ord(char)):
        return 1.0
    font.set_size(10, 72)
    glyph = font.load_char(ord(char), flags=ft2font.LoadFlags.NO_HINTING)
    return glyph.linearHoriAdvance / 65536 / 10


@cache
def has_letters_for(text: str) -> bool:
    """Whether a figure can show it. Nor does one join or reorder letters, as Arabic needs."""
    font = font_manager.get_font(font_manager.findfont(FONT))
    return all(
        font.get_char_index(ord(it)) and unicodedata.bidirectional(it) not in ("R", "AL")
        for it in text
    )


def width_of(*texts: str, size: float = TEXT_SIZE) -> float:
    """Of the widest."""
    return size * max((sum(map(_advance, text)) for text in texts), default=0)


def titled(drawing: Drawing, title: str, left: float) -> Drawing:
    """Put `title` in the top 12 points, over the plot if it fits there."""
    needed = width_of(title, size=7.5) + 4
    drawing.width = max(drawing.width, needed)
    drawing.texts.append(Text(min(left, drawing.width - needed), 6, title, "start", size=7.5))
    return drawing
