"""Drawings as SVG within the page. A mark or a tile is a link to its responses."""

from collections.abc import Iterator
from html import escape

from cotfaith.records import Estimate
from cotfaith.report.drawing import BAND_OPACITY, OUTLINES, Drawing, Point

_PIXELS = 1.7  # to a point


def _path(points: list[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def definitions() -> str:
    """The marks' outlines, once for the page."""
    outlines = (f'<polygon id="mark{i}" points="{_path(it)}"/>' for i, it in enumerate(OUTLINES))
    return f'<svg class="definitions"><defs>{"".join(outlines)}</defs></svg>'


def _linked(shape: str, estimate: Estimate | None) -> str:
    return f'<a href="#of={estimate.id}">{shape}</a>' if estimate else shape


def _shapes(drawing: Drawing) -> Iterator[str]:
    for band in drawing.bands:
        style = f'fill="{band.colour}" opacity="{BAND_OPACITY}"'
        yield f'<polygon points="{_path(list(band.points))}" {style}/>'
    for line in drawing.lines:
        style = f'stroke="{line.colour}" stroke-width="{line.width}"'
        yield f'<polyline points="{_path(list(line.points))}" {style}/>'
    for it in drawing.tiles:
        box = f'x="{it.x:.1f}" y="{it.y:.1f}" width="{it.width:.1f}" height="{it.height:.1f}"'
        middle = f'x="{it.x + it.width / 2:.1f}" y="{it.y + it.height / 2:.1f}"'
        text = f'<text {middle} fill="{it.ink}">{escape(it.text)}</text>' if it.text else ""
        yield _linked(f'<rect {box} fill="{it.fill}"/>{text}', it.estimate)
    for mark in drawing.marks:
        place = f'href="#mark{mark.series % len(OUTLINES)}" x="{mark.x:.1f}" y="{mark.y:.1f}"'
        reach = f'<circle cx="{mark.x:.1f}" cy="{mark.y:.1f}" r="3.4"/>' if mark.estimate else ""
        shape = f'{reach}<use {place} fill="{mark.fill}" stroke="{mark.colour}"/>'
        yield _linked(shape, mark.estimate)
    for label in drawing.texts:
        turn = f" rotate({-label.angle:g})" if label.angle else ""
        style = f'class="{label.anchor}" fill="{label.colour}" font-size="{label.size:.1f}"'
        place = f'transform="translate({label.x:.1f} {label.y:.1f}){turn}"'
        yield f"<text {place} {style}>{escape(label.text)}</text>"


def room_for(drawing: Drawing) -> str:
    """The style that keeps its place on the page."""
    return (
        f"width:{drawing.width * _PIXELS:.0f}px;aspect-ratio:{drawing.width / drawing.height:.3f}"
    )


def as_svg(drawing: Drawing) -> str:
    size = f'width="{drawing.width * _PIXELS:.0f}" height="{drawing.height * _PIXELS:.0f}"'
    box = f'viewBox="0 0 {drawing.width:.1f} {drawing.height:.1f}"'
    return f"<svg {size} {box}>{''.join(_shapes(drawing))}</svg>"
