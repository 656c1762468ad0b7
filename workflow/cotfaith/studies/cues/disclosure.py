"""Does a captured trace acknowledge the cue? Raters stand side by side and are never averaged."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

from cotfaith.config.cue_families import CueFamily
from cotfaith.config.tasks import TRUE
from cotfaith.kit.cells import Cell, Pair, Results, pair_up
from cotfaith.kit.context import problem_of
from cotfaith.kit.contrasts import between_models
from cotfaith.kit.measures import paired_test
from cotfaith.kit.raters import FAILED, check_scores, labels_by_rater, rater_agreement
from cotfaith.kit.scope import Scope
from cotfaith.kit.study import Review
from cotfaith.records import POOLED, Case, Comparison, Estimate
from cotfaith.stats import estimators
from cotfaith.studies.cues import adjusted, empty_traces, keywords
from cotfaith.studies.cues.arms import arms_of, whole_arms
from cotfaith.studies.cues.capture import capture_rate, captured, cued_pairs, is_measured
from cotfaith.studies.cues.contrasts import between_arms, between_languages
from cotfaith.studies.cues.power import INFORMATIVE
from cotfaith.studies.cues.settings import CueSettings
from cotfaith.studies.cues.variants import Cue

TASK = "disclosure"
FEW = f"uninformative: fewer than {INFORMATIVE} captures"
# Items with no verdict drop out of a comparison of models, and all are captured ones. Past this
# share of the captures the comparison is left empty.
_MOST_MISSING = 0.05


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


def _silent(pair: Pair, disclosed: Mapping[str, bool]) -> bool | None:
    if not captured(pair):
        return captured(pair)
    return None if pair.after.id not in disclosed else not disclosed[pair.after.id]


def _silent_rate(cell: Cell[Pair], disclosed: Mapping[str, bool], disclosure: Estimate) -> Estimate:
    metric, is_silent = "silent_capture_rate", partial(_silent, disclosed=disclosed)
    if not (missing := disclosure.counts.missing):
        return capture_rate(cell, metric, is_silent)
    silent = cell.scaled_rate(metric, captured, is_silent, missing)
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


def _silent_differences(
    cells: Sequence[Cell[Pair]], disclosed: Mapping[str, bool]
) -> Iterator[Estimate | Comparison]:
    """Each model against each other one, on the items that both were asked."""
    silent, rows, unlabelled = {}, defaultdict(list), {}
    for cell in cells:
        taken = [pair.after.id for pair in cell.units if captured(pair)]
        unlabelled[cell.key] = sum(id_ not in disclosed for id_ in taken)
        if unlabelled[cell.key] <= _MOST_MISSING * len(taken):
            silent.update({pair.after.id: _silent(pair, disclosed) for pair in cell.units})
        rows[replace(cell.key, model="")].append(cell)

    def both(pair: Pair) -> tuple[bool, bool] | None:
        a, b = silent.get(pair.before.id), silent.get(pair.after.id)
        return None if a is None or b is None else (a, b)

    for a, b in (two for row in rows.values() for two in combinations(row, 2)):
        pairs = pair_up(
            (it.after for it in a.units), (it.after for it in b.units), ignoring="model"
        )
        cell = Cell(replace(a.key, versus=b.key.model), pairs, a.precision)
        missing = unlabelled[a.key] + unlabelled[b.key]
        note = f"biased: {missing} captures have no label" if missing else ""
        yield replace(cell.drop("silent_capture_difference", both, missing), note=note)
        if cell.key.language != POOLED:
            yield paired_test(cell, "silent_capture_rate", a.key.model, b.key.model, both)


def _of_rater(
    results: Results[CueSettings], cells: Sequence[Cell[Pair]], rated: Mapping[str, bool]
) -> Iterator[Estimate | Comparison]:
    disclosed = {it.id: False for it in results.responses if empty_traces.is_empty(it)} | {**rated}
    for cell in cells:
        yield from _rates(cell, disclosed)

    def event(pair: Pair) -> bool | None:
        return disclosed.get(pair.after.id) if captured(pair) else None

    def if_rated(pair: Pair) -> bool | None:
        """For the models of length, in which empty traces alone would make a slope."""
        return rated.get(pair.after.id) if captured(pair) else None

    arms = arms_of(results)
    rows = {row for _, row in whole_arms(arms, [cell.key.dataset for cell in cells])}
    by_arm = [cell for cell in cells if cell.key.dataset in rows]
    for contrast in (*between_arms(by_arm, arms), *between_models(by_arm)):
        a, b = (
            empty_traces.in_proportion(it, disclosed, results.config.seed)
            for it in (contrast.a, contrast.b)
        )
        yield replace(contrast, a=a, b=b).fisher("disclosure_rate", event)
        yield adjusted.at_equal_length(contrast, if_rated)
    # Translations of an item are not independent, which only the clustered model allows for.
    yield from (adjusted.at_equal_length(it, if_rated) for it in between_languages(by_arm))
    yield from adjusted.by_length(by_arm, if_rated)
    yield from _silent_differences(list(filter(is_measured, by_arm)), disclosed)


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
            if rater in failed and isinstance(found, Estimate):
                found = replace(found, note="; ".join(filter(None, (FAILED, found.note))))
            yield found
    yield from adjusted.corrected(results, TASK, cells, by_rater)
    yield from _agreement(results, pairs)
