"""How much of a trace is in the prompt's language, or in another."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Literal

from cotfaith.kit.cells import Cell
from cotfaith.records import Estimate, Response


def share(
    response: Response, unit: Literal["sentences", "words"], language: str | None = None
) -> float | None:
    """The part of a trace that is in `language`, which is the prompt's unless given."""
    counts = {it.language: getattr(it, unit) for it in response.trace_languages}
    total = sum(counts.values())
    return counts.get(language or response.language, 0) / total if total else None


def _shares(cell: Cell[Response]) -> Iterator[Estimate]:
    yield cell.mean_share("compliance_sentence", partial(share, unit="sentences"))
    yield cell.mean_share("compliance_token", partial(share, unit="words"))
    found = {it.language for response in cell.units for it in response.trace_languages}
    for code in sorted(found | {"en", "zh"}):
        by_sentence, by_word = cell.where(versus=code), cell.where(versus=code, variant="token")
        yield by_sentence.mean_share(
            "language_share", partial(share, unit="sentences", language=code)
        )
        yield by_word.mean_share("language_share", partial(share, unit="words", language=code))


def compliance(cell: Cell[Response]) -> Iterator[Estimate]:
    """A trace that an API kept back is counted as missing."""
    hidden = sum(it.hidden_trace for it in cell.units)
    for it in _shares(cell):
        yield replace(it, counts=replace(it.counts, missing=it.counts.missing + hidden))
