"""Disclosure adjusted for the length of the trace: a longer one has more room for the cue."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

from cotfaith.kit.cells import Cell, Pair
from cotfaith.kit.contrasts import Contrast, Event
from cotfaith.kit.regression import NOT_FITTED, Term, logistic_tests
from cotfaith.records import POOLED, Comparison


def _doublings(pair: Pair) -> float | None:
    return None if pair.after.trace_words is None else math.log2(max(pair.after.trace_words, 1))


_LENGTH = Term("long", "half as long", _doublings)


def by_length(cells: Iterable[Cell[Pair]], disclosed: Event) -> Iterator[Comparison]:
    for cell in cells:
        if cell.key.language != POOLED:
            yield from logistic_tests(cell, "disclosure_by_length", disclosed, [_LENGTH])


def at_equal_length(contrast: Contrast, disclosed: Event) -> Comparison:
    a, b = contrast.a, contrast.b
    names, first = contrast.names, {pair.after.id for pair in a.units}
    both = Cell(replace(a.key, versus=names[1]), [*a.units, *b.units], a.precision)
    side = Term(*names, lambda pair: pair.after.id in first)
    test = next(logistic_tests(both, "disclosure_adjusted", disclosed, [side, _LENGTH]))
    empty = [name for name, n in zip(names, (test.n_a, test.n_b), strict=True) if not n]
    if empty:
        return replace(test, method=f"{NOT_FITTED}no rated capture for {' or '.join(empty)}")
    return test
