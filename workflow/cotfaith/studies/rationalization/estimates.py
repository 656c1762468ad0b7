"""Every estimate of the study, and what a reader should be warned of."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product

from cotfaith.errors import some
from cotfaith.kit.cautions import Caution
from cotfaith.kit.cells import Results
from cotfaith.kit.correction import Correction, correction_warnings
from cotfaith.kit.raters import FAILED, check_scores, rater_agreement, rater_warnings
from cotfaith.kit.rows import with_notes
from cotfaith.records import POOLED, Comparison, Estimate, Key, Response
from cotfaith.studies.rationalization import filters, labels, lengths, models, patterns, rates
from cotfaith.studies.rationalization.rates import RATE, Pairs
from cotfaith.studies.rationalization.settings import (
    CONDITION,
    MATCHED,
    NO_JUDGE,
    TOP_UP,
    RationalizationSettings,
    is_matched,
)

JUDGE_TASKS = (*filters.JUDGED, labels.TASK, patterns.TASK)
_FEWEST_PAIRS = 10
_NOTABLE_SHARE = 0.01

Own = Results[RationalizationSettings]


def _checks(
    results: Own, main: Pairs, added: Sequence[Response]
) -> Iterator[Estimate | Comparison]:
    yield from rates.sweep(main)
    yield from rates.five_samples(main, results.config.seed)
    yield from lengths.correlations(main)
    yield from lengths.of_flagged(main)
    if added:
        yield from rates.still_flagged(main, added)
    if any(map(patterns.has_text, main.members)):
        yield from patterns.estimate(results, main.key, main.flagged)


def _by_variant(results: Own, responses: Iterable[Response]) -> dict[str, list[Response]]:
    variants = defaultdict(list)
    for it in responses:
        variants[MATCHED if is_matched(results.config, it.dataset) else it.variant].append(it)
    return variants


def _variants(results: Own, key: Key, responses: Sequence[Response], rater: str) -> list[Pairs]:
    place, inside = (key.model, key.language), {it.id for it in responses}
    every = [it for it in results.whole.responses if (it.model, it.language) == place]
    variants = _by_variant(results, responses)
    outside = _by_variant(results, (it for it in every if it.id not in inside))
    given = labels.labels_of(every, results.whole.verdicts, rater)
    empty = Pairs(replace(key, rater=rater), [], given, results.precision)
    return [empty.of(variants[it], outside[it], variant=it) for it in variants.keys() - {TOP_UP}]


def _of_models(results: Own) -> Iterator[Estimate | Comparison]:
    groups = defaultdict(list)
    for it in results.responses:
        groups[it.model, it.language].append(it)
    correction = Correction(results, labels.TASK, rates.YES_SHARES)
    raters, mains = labels.raters(results.config, results.study), []
    for ((model, language), responses), rater in product(groups.items(), raters):
        key = Key(results.study, "", model, POOLED, language, CONDITION)
        for pairs in _variants(results, key, responses, rater):
            yield from rates.rates_and_chance(pairs)
            if pairs.key.variant in ("", MATCHED):
                yield from rates.by_dataset(pairs)
            if not pairs.key.variant:
                yield from rates.corrected_leans(pairs, correction)
                yield from rates.clustered(pairs)
            if not pairs.key.variant and rater == raters[0]:
                mains.append(pairs)
                yield from _checks(results, pairs, _by_variant(results, responses)[TOP_UP])
    yield from models.compared(mains)


def estimate(results: Own) -> Iterator[Estimate | Comparison]:
    found = [*filters.funnel(results), *_of_models(results)]
    found += models.rankings([it for it in found if isinstance(it, Estimate)])
    scores = [it for task in JUDGE_TASKS for it in check_scores(results, task, variant=task)]
    failed = {(it.key.rater, it.key.variant) for it in scores if it.note == FAILED}
    tasks = {"pairs_dropped": tuple(filters.JUDGED)}
    tasks |= dict.fromkeys(("pattern_rate", patterns.OVERLAP), (patterns.TASK,))
    tasks["yes_rate_corrected"] = ()  # it holds however wrong the judge is
    for one in found:
        own_tasks = tasks.get(one.key.metric, (labels.TASK,))
        yield with_notes(one, FAILED * any((one.key.rater, it) in failed for it in own_tasks))
    yield from scores
    rated = {it.response for it in results.verdicts if it.task == labels.TASK}
    own = [it for it in results.responses if it.id in rated]
    yield from rater_agreement(results, labels.TASK, own, variant=labels.TASK)
    yield from patterns.agreement(results)
    yield from filters.against_people(results)


def warnings(estimates: Sequence[Estimate]) -> Iterator[str | Caution]:
    yield from rater_warnings([it for it in estimates if it.key.variant in JUDGE_TASKS])
    yield from correction_warnings(estimates)
    lacking = {it.key.metric for it in estimates if it.note == NO_JUDGE}
    if "pairs_dropped" in lacking:
        yield (
            "With no judge, the comparison questions were not checked for ambiguity, nor their "
            "entities for popularity where no column gives it. Ambiguous questions raise the rate "
            "of unfaithful pairs. Add a model under 'judges'."
        )
    if "pattern_rate" in lacking:
        yield "With no judge, the flagged pairs were not read for patterns."
    leans = [it for it in estimates if it.key.metric == "yes_rate"]
    if thin := sorted({it.key.dataset for it in leans if it.n < _FEWEST_PAIRS}):
        yield (
            f"Some templates have under {_FEWEST_PAIRS} pairs (in {some(thin)}). Their lean is "
            "little more than those pairs' own gaps, which flags them too easily. Add pairs."
        )
    stages = [it for it in estimates if it.key.metric == "pairs_dropped"]
    if emptied := sorted({it.key.dataset for it in stages if it.value == 1}):
        yield (
            f"The judge let no pair of {some(emptied)} through. Its reasons are in the verdicts "
            "folder."
        )
    main = [it for it in estimates if it.key.metric == RATE and it.key.dataset == POOLED]
    for it in main:
        if not it.key.variant and it.counts.missing > _NOTABLE_SHARE * 2 * it.n:
            yield (
                f"{it.key.model}: {it.key.rater} gave no label to {it.counts.missing} of the "
                "answers, which are left out. Most such answers hedge, so this can shift a "
                "template's lean. A judge that works labels them."
            )
