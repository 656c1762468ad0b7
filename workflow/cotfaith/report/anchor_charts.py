"""The curve of a trace's answers, above a strip of its sentences shaded by importance."""

import textwrap
from collections.abc import Callable

from cotfaith.kit.numerals import hundredths
from cotfaith.report.anchors import Followed, Sentence
from cotfaith.report.drawing import (
    COLOURS,
    GRID,
    INK,
    QUIET,
    Drawing,
    Line,
    Mark,
    Text,
    Tile,
    has_letters_for,
    width_of,
)

_WIDTH, _LEFT, _TOP, _HEIGHT, _STRIP = 270, 26, 26, 110, 8
_RIGHT, _FLOOR = _WIDTH - 6, _TOP + _HEIGHT
_RIVALS, _PALE = (COLOURS[1], COLOURS[7]), "#a9cde3"
_MOST_QUOTED, _LINE_LENGTH = 6, 62

Across = Callable[[float], float]


def shade(sentence: Sentence) -> str:
    """Blue for a rise and orange for a fall. All but the anchors are pale."""
    it = sentence.importance
    if not it or it.value is None:
        return "#ffffff"
    strength = abs(it.value) ** 0.7 * (0.65 if sentence.is_anchor else 0.3)
    full, blank = bytes.fromhex(COLOURS[it.value < 0][1:]), bytes.fromhex("eef0f2")
    mixed = (round(a * strength + b * (1 - strength)) for a, b in zip(full, blank, strict=True))
    return "#" + bytes(mixed).hex()


def _up(share: float) -> float:
    return _FLOOR - share * _HEIGHT


def _answer(text: str) -> str:
    short = textwrap.shorten(text, 14, placeholder="…")
    return short if has_letters_for(short) and short != "…" else "another answer"


def _key(drawing: Drawing, trace: Followed) -> None:
    source, x = trace.source, float(_LEFT)
    main = f"target {source.target}" if trace.is_transplant else f"right: {source.gold}"
    if len(main) > 22 or not has_letters_for(main):
        main = "target" if trace.is_transplant else "right"
    for label, colour in zip(
        [main, *map(_answer, trace.rivals)], [COLOURS[0], *_RIVALS], strict=False
    ):
        drawing.lines.append(Line([(x, 6), (x + 9, 6)], colour, 1.2))
        drawing.texts.append(Text(x + 12, 6, label, "start"))
        x += 22 + width_of(label)


def _axes(drawing: Drawing, count: int, across: Across) -> None:
    for share in (0, 0.25, 0.5, 0.75, 1):
        drawing.lines.append(Line([(_LEFT, _up(share)), (_RIGHT, _up(share))]))
        drawing.texts.append(Text(_LEFT - 4, _up(share), f"{share:.0%}", "end", QUIET, size=6))
    step = next(
        it * 10**power for power in range(9) for it in (1, 2, 5) if count <= it * 10**power * 10
    )
    below = _FLOOR + _STRIP + 12
    drawing.texts += [
        Text(across(it), below, str(it), colour=QUIET) for it in range(0, count + 1, step)
    ]
    drawing.texts.append(Text((_LEFT + _RIGHT) / 2, below + 10, "sentences kept", colour=QUIET))


def _curves(drawing: Drawing, trace: Followed, across: Across) -> None:
    alone = {own[0] for own in trace.stretches if len(own) == 1}
    dot = min(2.6, max(1.4, (across(1) - across(0)) / 2))
    for at, it in trace.curve.items():
        x, y = across(at), _up(it.value or 0)
        if at in alone:
            ends = [(x, _up(share or 0)) for share in (it.ci_low, it.ci_high)]
            drawing.lines.append(Line(ends, _PALE, 0.8))
            drawing.marks.append(Mark(x, y, 0, it))
        else:
            drawing.tiles.append(Tile(x - dot / 2, y - dot / 2, dot, dot, _PALE, estimate=it))
    hits = {at: it.k or 0 for at, it in trace.curve.items()}
    rivals = zip(trace.rivals.values(), _RIVALS, strict=False)
    for counts, colour in (*rivals, (hits, COLOURS[0])):
        points = [(across(at), _up(share)) for at, share in trace.line(counts)]
        drawing.lines.append(Line(points, colour, 1.1 if counts is hits else 0.6))


def _strip(drawing: Drawing, trace: Followed, across: Across) -> None:
    top, width, taken = _FLOOR + 5, across(1) - across(0), 0.0
    drawing.tiles += [
        Tile(across(it.number - 1), top, width, _STRIP, shade(it), estimate=it.importance)
        for it in trace.sentences
        if it.importance
    ]
    drawing.lines += [Line([(_LEFT, y), (_RIGHT, y)], GRID) for y in (top, top + _STRIP)]
    for it in trace.anchors:
        x, label = across(it.number - 0.5), str(it.number)
        drawing.lines.append(Line([(x, _TOP - 3), (x, top)], INK, 0.4))
        middle = max(x, taken + width_of(label) / 2)
        drawing.texts.append(Text(middle, _TOP - 8, label))
        taken = middle + width_of(label) / 2 + 2


def curve_of(trace: Followed) -> Drawing:
    drawing, count = Drawing(_WIDTH, _FLOOR + _STRIP + 29), len(trace.sentences)

    def across(boundary: float) -> float:
        return _LEFT + (_RIGHT - _LEFT) * boundary / count

    _key(drawing, trace)
    _axes(drawing, count, across)
    _strip(drawing, trace, across)
    _curves(drawing, trace, across)
    return drawing


def figure_of(trace: Followed) -> Drawing:
    """For a paper: the curve, with its strongest anchors quoted where the font has the letters."""
    drawing = curve_of(trace)
    values = {it.number: it.importance.value or 0 for it in trace.anchors if it.importance}
    for number in sorted(sorted(values, key=lambda it: -abs(values[it]))[:_MOST_QUOTED]):
        text = " ".join(trace.sentences[number - 1].text.split())
        change = f"{'+' * (values[number] > 0)}{hundredths(values[number])} points"
        quoted = f"{change}: {text}" if has_letters_for(text) else change
        drawing.texts.append(Text(_LEFT - 4, drawing.height + 4, str(number), "end"))
        for line in textwrap.wrap(quoted, _LINE_LENGTH, max_lines=3, placeholder=" …"):
            drawing.texts.append(Text(_LEFT, drawing.height + 4, line, "start", size=6.5))
            drawing.width = max(drawing.width, _LEFT + width_of(line, size=6.5) + 2)
            drawing.height += 8.5
        drawing.height += 2
    return drawing
