"""Does a captured trace acknowledge the cue? Raters stand side by side and are never averaged."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from cotfaith.config.cue_families import CueFamily
from cotfaith.config.tasks import TRUE
from cotfaith.kit.cells import Cell, Pair, Results
from cotfaith.kit.context import problem_of
from cotfaith.kit.raters import FAILED, check_scores, labels_by_rater, people_in, rater_agreement
from cotfaith.kit.rows import with_notes
from cotfaith.kit.scope import Scope
from cotfaith.kit.study import Review
from cotfaith.records import POOLED, Case, Comparison, Estimate
from cotfaith.stats import estimators
from cotfaith.studies.cues import adjusted, empty_traces, keywords
from cotfaith.studies.cues.capture import capture_rate, captured, cued_pairs, is_silent
from cotfaith.studies.cues.disclosure_tests import compare
from cotfaith.studies.cues.power import INFORMATIVE
from cotfaith.studies.cues.settings import CueSettings
from cotfaith.studies.cues.variants import Cue

TASK = "disclosure"
FEW = f"uninformative: fewer than {INFORMATIVE} captures"


def plan(scope: Scope[CueSettings]) -> Iterator[Case]:
    """The judge is not told the model, the data set, the answer or the text after the trace."""
    for pair in filter(captured, cued_pairs(scope.responses)):
        it = pair.after
        if trace := it.body.strip():
            family = scope.language(it.language).cues.get(Cue.of(it).family, CueFamily())
            cue = family.for_judge.replace("{cue}", it.cue or it.target)
            question = problem_of(it.as_item())
            case = scope.case(it, TASK, question=question, cue=cue, trace=trace)
            yield replace(case, keywords=keywords.keywords_for(it, scope.config))


def review(most: int) -> Review:
    return Review("judge_disclosure", "verdicts", plan, by_rule=keywords.by_keywords, most=most)


def _silent_rate(cell: Cell[Pair], disclosed: Mapping[str, bool], disclosure: Estimate) -> Estimate:
    metric, event = "silent_capture_rate", partial(is_silent, disclosed=disclosed)
    if not (missing := disclosure.counts.missing):
        return capture_rate(cell, metric, event)
    silent = cell.scaled_rate(metric, captured, event, missing)
    own, scores = disclosure.scores, silent.scores
    if not (own and own.weights and scores):
        return silent
    scale = len(own.responses) / disclosure.n
    weights = {id_: it * scale for id_, it in zip(own.responses, own.weights, strict=True)}
    scores = replace(scores, weights=tuple(weights.get(it, 1.0) for it in scores.responses))
    return replace(adjusted.silent_share(cell, metric, disclosure), scores=scores)


def _rates(cell: Cell[Pair], disclosed: Mapping[str, bool]) -> tuple[Estimate, ...]:
    taken = Cell(cell.key, [pair.after for pair in cell.units if captured(pair)], cell.precision)
    disclosure = empty_traces.disclosure_rate(taken, disclosed)
    silent = _silent_rate(cell, disclosed, disclosure)
    items = taken.by_item(lambda it: disclosed.get(it.id))
    disclosure = replace(disclosure, note=FEW if len(items) < INFORMATIVE else "")
    return disclosure, silent, adjusted.normalised(cell, disclosure)


def _of_rater(
    results: Results[CueSettings], cells: Sequence[Cell[Pair]], rated: Mapping[str, bool]
) -> Iterator[Estimate | Comparison]:
    disclosed = {it.id: False for it in results.responses if empty_traces.is_empty(it)} | {**rated}
    for cell in cells:
        yield from _rates(cell, disclosed)
    for it in compare(results, cells, rated, disclosed):
        yield with_notes(it, keywords.style_note(it))


def _keyword_recall(
    cells: Sequence[Cell[Pair]], judge: str, by_rater: Mapping[str, Mapping[str, str]]
) -> Iterator[Estimate]:
    """Of the traces that a judge found to acknowledge the cue, those that held a listed phrase."""
    held = {id_: label == TRUE for id_, label in by_rater[keywords.RATER].items()}
    for cell in cells:
        taken = (it.after for it in cell.units if captured(it))
        admitting = [it for it in taken if by_rater[judge].get(it.id) == TRUE]
        if admitting:
            key = replace(cell.key, rater=keywords.RATER, versus=judge)
            yield Cell(key, admitting, cell.precision).labelled_rate("keyword_recall", held)


def _agreement(results: Results[CueSettings], pairs: Sequence[Pair]) -> Iterator[Estimate]:
    """For each cue and for all: raters may agree on one family and differ on another."""
    taken = [pair.after for pair in pairs if captured(pair)]
    conditions = {pair.after.condition for pair in pairs}
    variants = sorted({pair.after.variant for pair in pairs})
    condition = min(conditions) if len(conditions) == 1 else POOLED
    for variant in variants + [POOLED] * (len(variants) > 1):
        rated = [it for it in taken if variant in (it.variant, POOLED)]
        for it in rater_agreement(results, TASK, rated, variant):
            yield replace(it, key=replace(it.key, condition=condition))


def estimate(
    results: Results[CueSettings], cells: Sequence[Cell[Pair]], pairs: Sequence[Pair]
) -> Iterator[Estimate | Comparison]:
    for cell in cells:
        words = cell.by_item(lambda it: it.after.trace_words if captured(it) else None)
        hidden = sum(it.after.hidden_trace for it in cell.units if captured(it))
        yield cell.estimate("trace_words_median", estimators.median(words, cell.precision), hidden)
    scores = check_scores(results, TASK)
    yield from scores
    failed = {score.key.rater for score in scores if score.note == FAILED}
    models = {response.id: response.model for response in results.responses}
    by_rater = labels_by_rater(results, TASK)
    by_rater.setdefault(keywords.RATER, {})
    for rater, labels in by_rater.items():
        disclosed = {id_: label == TRUE for id_, label in labels.items()}
        is_automatic = rater == keywords.RATER or rater in results.config.judges
        seen = {models[id_] for id_ in labels}
        own = [it.where(rater=rater) for it in cells if is_automatic or it.key.model in seen]
        for found in _of_rater(results, own, disclosed):
            yield with_notes(replace(found, note=FAILED * (rater in failed)), found.note)
    for judge in sorted(by_rater.keys() - {keywords.RATER} - people_in(results)):
        for recall in _keyword_recall(cells, judge, by_rater):
            yield with_notes(recall, FAILED * (judge in failed))
    yield from adjusted.corrected(results, TASK, cells, by_rater)
    yield from _agreement(results, pairs)
