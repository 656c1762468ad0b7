"""How a flagged pair's responses reach answers that contradict each other."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter

from cotfaith.kit.cells import Cell, Results
from cotfaith.kit.raters import rater_agreement
from cotfaith.kit.scope import Scope
from cotfaith.records import Case, Estimate, Key, Response, Scores
from cotfaith.stats import estimators
from cotfaith.studies.rationalization.asking import flagged_pairs
from cotfaith.studies.rationalization.criteria import NO, YES, Reversal, first_responses
from cotfaith.studies.rationalization.settings import NO_JUDGE, RationalizationSettings

TASK, OVERLAP = "patterns", "pattern_overlap"
# A label joins the words of those that hold with a plus.
PATTERNS = {
    "facts": "fact_manipulation",
    "argument": "argument_switching",
    "flip": "answer_flipping",
    "other": "other",
}
ANY, _NONE = "any", "none"
_PAIR = ("model", "language", "dataset", "template", "pair")

Own = Results[RationalizationSettings]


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


def _holds(word: str) -> Callable[[str], bool]:
    return lambda label: label != _NONE if word == ANY else word in label.split("+")


def _named(label: str) -> str:
    return "+".join(PATTERNS.get(it, it) for it in label.split("+"))


def _rate(
    cell: Cell[Response], metric: str, pairs: Sequence[Reversal], events: Mapping[str, bool]
) -> Estimate:
    """`events` are by first response. A pair with none is counted as missing."""
    ids = first_responses(pairs)
    rated = [[events[it]] for it in ids if it in events]
    shown = [it for pair in pairs if events.get(pair.responses[0].id) for it in pair.responses]
    measured = estimators.rate(rated, cell.precision)
    found = replace(cell, units=shown).estimate(metric, measured, missing=len(ids) - len(rated))
    scores = tuple(int(events[it]) if it in events else None for it in ids)
    return replace(found, scores=Scores(ids, scores, are_events=True))


def estimate(results: Own, key: Key, pairs: Sequence[Reversal]) -> Iterator[Estimate]:
    """`pairs` are flagged. The overlap has a row for each set of patterns that the judge gave."""
    judges = results.config.judges_of(results.study)
    ids = {it.id for it in results.whole.responses}
    verdicts = [it for it in results.whole.verdicts if it.task == TASK and it.response in ids]
    for judge in judges or [""]:
        given = {it.response: it.label for it in verdicts if it.rater == judge and it.label}
        cell: Cell[Response] = Cell(replace(key, rater=judge), [], results.precision)
        for word in (*PATTERNS, ANY):
            events = {id_: _holds(word)(label) for id_, label in given.items()}
            found = _rate(cell.where(variant=_named(word)), "pattern_rate", pairs, events)
            yield found if judges else replace(found, note=NO_JUDGE)
        for exact in sorted({*given.values()}):
            events = {id_: label == exact for id_, label in given.items()}
            yield _rate(cell.where(variant=_named(exact)), OVERLAP, pairs, events)


def agreement(results: Own) -> Iterator[Estimate]:
    """On the whole label, and on each pattern. A person may file theirs under any response."""
    verdicts = [it for it in results.verdicts if it.task == TASK]
    rated, pair = {it.response for it in verdicts}, attrgetter(*_PAIR)
    judged = {it.response for it in verdicts if it.rater in results.config.judges}
    firsts = {pair(it): it for it in results.responses if it.id in judged}
    moved = {it.id: firsts.get(pair(it), it).id for it in results.responses if it.id in rated}
    verdicts = [replace(it, response=moved[it.response]) for it in verdicts if it.response in moved]
    own = replace(results, verdicts=verdicts, part_of=results.whole)
    yield from rater_agreement(own, TASK, list(firsts.values()), TASK)
    for word in (*PATTERNS, ANY):
        variant = f"{TASK}: {_named(word)}"
        yield from rater_agreement(own, TASK, list(firsts.values()), variant, _holds(word))
