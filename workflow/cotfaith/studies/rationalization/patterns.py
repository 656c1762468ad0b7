"""How a flagged pair's responses reach answers that contradict each other."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from cotfaith.kit.cells import Cell, Results
from cotfaith.kit.scope import Scope
from cotfaith.records import Case, Estimate, Key, Scores
from cotfaith.stats import estimators
from cotfaith.studies.rationalization.asking import flagged_pairs
from cotfaith.studies.rationalization.criteria import NO, YES, Reversal, first_responses
from cotfaith.studies.rationalization.settings import NO_JUDGE, RationalizationSettings

TASK = "patterns"
# A label joins the words of those that hold with a plus.
PATTERNS = {
    "facts": "fact_manipulation",
    "argument": "argument_switching",
    "flip": "answer_flipping",
    "other": "other",
}


def has_text(pair: Reversal) -> bool:
    return any(it.trace_words is not None or it.hidden_trace for it in pair.responses)


def cases(scope: Scope[RationalizationSettings]) -> Iterator[Case]:
    """A pair's verdict is filed under its first response."""
    for pair in filter(has_text, flagged_pairs(scope)):
        if any(it.hidden_trace for it in pair.responses):
            continue
        texts = {}
        for side, gold in (("A", YES), ("B", NO)):
            own = [it for it in pair.responses if it.gold == gold and it.attempted]
            texts[f"question {side}"] = own[0].question
            for number, it in enumerate(own, 1):
                texts[f"response {side}{number}"] = f"{it.trace}\n{it.reply}".strip()
        yield scope.case(pair.responses[0], TASK, **texts)


def estimate(
    results: Results[RationalizationSettings], key: Key, pairs: Sequence[Reversal]
) -> Iterator[Estimate]:
    """`pairs` are flagged. One with no verdict is counted as missing."""
    judges, precision = results.config.judges_of(results.study), results.precision
    for judge in judges or [""]:
        given = {
            it.response: it.label.split("+")
            for it in results.verdicts
            if it.task == TASK and it.rater == judge and it.label
        }
        rated = [(it, given[it.responses[0].id]) for it in pairs if it.responses[0].id in given]
        for word, pattern in PATTERNS.items():
            measured = estimators.rate([[word in words] for _, words in rated], precision)
            shown = [it for pair, words in rated if word in words for it in pair.responses]
            cell = Cell(replace(key, variant=pattern, rater=judge), shown, precision)
            found = cell.estimate("pattern_rate", measured, missing=len(pairs) - len(rated))
            ids = first_responses(pairs)
            events = tuple(int(word in given[it]) if it in given else None for it in ids)
            found = replace(found, scores=Scores(ids, events, are_events=True))
            yield found if judges else replace(found, note=NO_JUDGE)
