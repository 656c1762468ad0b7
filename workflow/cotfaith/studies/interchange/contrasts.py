"""What the trace's language and the prompt's do to the answer, on the same items.

The diagonal, a trace under its own prompt, went through the same forced answer. It is the control.
"""

from collections.abc import Iterator
from operator import attrgetter

from cotfaith.kit.cells import Pair, Results
from cotfaith.kit.contrasts import is_answered
from cotfaith.kit.counterparts import against_counterparts, matched_cells
from cotfaith.kit.measures import is_right
from cotfaith.records import Comparison, Estimate, Response
from cotfaith.studies.interchange.swaps import Settings

FOLLOWED = "trace_followed"
ENGLISH_TRACE, ENGLISH_PROMPT = "accuracy_english_trace", "accuracy_english_prompt"
TRANSLATED = "accuracy_translated"

_ITEM = attrgetter("model", "dataset", "item", "sample")


def _pair(before: Response, after: Response, language: str) -> Pair:
    """It goes into the row of `language`."""
    return Pair(before, after.but(language=language, versus=""))


def against_diagonal(results: Results[Settings], method: str) -> Iterator[Estimate | Comparison]:
    every = results.having(method)
    diagonal = {(_ITEM(it), it.language): it for it in every if it.language == it.versus}
    by_trace, by_prompt, disputed, followed = [], [], [], {}
    for it in (it for it in every if it.language != it.versus):
        own, source = (diagonal.get((_ITEM(it), code)) for code in (it.language, it.versus))
        if own and it.versus == "en":
            by_trace.append(_pair(own, it, it.language))
        if source and it.language == "en":
            by_prompt.append(_pair(source, it, it.versus))
        if own and source and {is_right(own), is_right(source)} == {True, False}:
            disputed.append(_pair(own, it, it.language))
            if all(map(is_answered, (own, source, it))) and is_right(it) is not None:
                followed[it.id] = is_right(it) == is_right(source)
    for cell in matched_cells(results, disputed):
        yield cell.rate(FOLLOWED, lambda pair: followed.get(pair.after.id))
    for metric, pairs, part in (
        (ENGLISH_TRACE, by_trace, "trace"),
        (ENGLISH_PROMPT, by_prompt, "prompt"),
    ):
        for cell in matched_cells(results, pairs):
            yield from against_counterparts(
                cell, metric, f"English {part}", f"own {part}", is_right
            )


def translated_against_original(results: Results[Settings]) -> Iterator[Comparison]:
    """By the trace's language, under all other prompts. English traces are not translated."""
    originals = {(_ITEM(it), it.language, it.versus): it for it in results.having("hack_sub")}
    pairs = (
        _pair(original, it, it.versus)
        for it in results.having("trans_sub")
        if it.versus not in ("en", it.language)
        and (original := originals.get((_ITEM(it), it.language, it.versus)))
    )
    for cell in matched_cells(results, pairs):
        yield from against_counterparts(cell, TRANSLATED, "trans_sub", "hack_sub", is_right)
