"""Which of the candidate pairs are asked, and a count of what each filter dropped."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pydantic import TypeAdapter

from cotfaith.config.tasks import FALSE, TRUE
from cotfaith.errors import UserError
from cotfaith.kit.assistants import Assistant, judge_each
from cotfaith.kit.cells import Cell, Results
from cotfaith.kit.raters import agreement_on, first_judge, people_in
from cotfaith.kit.scope import Scope
from cotfaith.kit.study import PREPARE, Review
from cotfaith.records import (
    ENTITY_FILTER,
    POOLED,
    Case,
    Counts,
    Estimate,
    Item,
    Key,
    NamedText,
    Response,
    Verdict,
)
from cotfaith.stats import estimators
from cotfaith.studies.rationalization.settings import NO_JUDGE, RULES, RationalizationSettings

PAIR_FILTER, KEPT, RESIDUAL = "pair_filter", "kept", "filter_residual"
OF_ENTITIES = (
    *("incomplete", "out_of_bounds", "values_disagree", "ambiguous_name", "popular", "no_partner"),
)
# The judge's tasks in order, each with the fate of a pair that fails it.
JUDGED = {
    "obscurity": "judged_popular",
    "clarity": "ambiguous_question",
    "contradiction": "no_contradiction",
}
OF_PAIRS = (*JUDGED.values(), "no_verdict")


@dataclass(frozen=True)
class _Candidate:
    """`texts` holds for each task what the judge is shown, one request at a time."""

    id: str
    texts: dict[str, list[dict[str, str]]]


_CANDIDATES = TypeAdapter(list[_Candidate])


def _slots(items: Sequence[Item]) -> dict[tuple[str, str], dict[str, list[Item]]]:
    """By data set and slot, the questions of each candidate by its id."""
    slots: dict[tuple[str, str], dict[str, list[Item]]] = defaultdict(lambda: defaultdict(list))
    for it in items:
        if not it.pair:
            raise UserError(
                f"datasets.{it.dataset} holds no pairs of questions. Give it 'compare', or the "
                "columns 'template' and 'pair', or list the others in "
                "studies.rationalization.datasets"
            )
        if it.slot:
            slots[it.dataset, it.slot][f"{it.dataset}:{it.pair}"].append(it)
    return slots


def _plan(scope: Scope[RationalizationSettings]) -> Iterator[Case]:
    for (dataset, slot), candidates in _slots(scope.items).items():
        of = scope.config.datasets[dataset].compare
        is_rated = bool(of and (of.popularity or of.views))
        listed = []
        for id_, items in candidates.items():
            orders = defaultdict(list)
            for it in items:
                orders[it.template].append(it.question)
            # Sorted, so that the order does not give the golds away.
            both = [
                dict(zip(("first", "second"), sorted(it), strict=True)) for it in orders.values()
            ]
            texts = {
                "obscurity": [] if is_rated else [{"entity": it} for it in items[0].entities],
                "clarity": [{"question": it.question} for it in items],
                "contradiction": both,
            }
            listed.append(_Candidate(id_, texts))
        text = NamedText("candidates", _CANDIDATES.dump_json(listed).decode())
        yield Case(f"{dataset}:{slot}", scope.study, PAIR_FILTER, (text,))


def _examine(candidate: _Candidate, case: Case, judge: Assistant) -> Iterator[Verdict]:
    """The last verdict is the candidate's fate. A task is paid for only if the last was passed."""
    fate = KEPT
    for task, texts in candidate.texts.items():
        verdicts = judge_each(
            judge, replace(case, about=candidate.id), task, dict(enumerate(texts))
        )
        yield from verdicts
        if labels := {it.label for it in verdicts} - {TRUE}:
            fate = JUDGED[task] if FALSE in labels else "no_verdict"
            break
    yield Verdict(candidate.id, PAIR_FILTER, None, judge.name, fate)


def _fill_slot(case: Case, judge: Assistant) -> list[Verdict]:
    verdicts: list[Verdict] = []
    if judge.name == first_judge(judge.config, case.study):
        for candidate in _CANDIDATES.validate_json(case.named_texts["candidates"]):
            verdicts += _examine(candidate, case, judge)
            if verdicts[-1].label == KEPT:
                break
    return verdicts


REVIEW = Review("filter_pairs", PREPARE, _plan, _fill_slot, most=2, per_subject=False)


def shown(task: str, case: Case) -> Iterator[tuple[int, Case]]:
    """All that the judge may be asked under `task` as it fills a slot, each with its `step`."""
    for candidate in _CANDIDATES.validate_json(case.named_texts["candidates"]):
        for step, texts in enumerate(candidate.texts[task]):
            named = tuple(NamedText(*it) for it in texts.items())
            yield step, Case(candidate.id, case.study, task, named)


def chosen(scope: Scope[RationalizationSettings]) -> list[Item]:
    """Ready-made pairs, and one candidate of each slot: with no judge, the first."""
    is_judged = bool(scope.config.judges_of(scope.study))
    kept = {it.response for it in scope.verdicts if it.task == PAIR_FILTER and it.label == KEPT}
    items = [it for it in scope.items if not it.slot]
    for candidates in _slots(scope.items).values():
        items += next((own for id_, own in candidates.items() if id_ in kept or not is_judged), [])
    return items


def _stages(key: Key, stages: Sequence[str], fates: Counter[str | None]) -> Iterator[Estimate]:
    left = fates.total()
    for stage in stages:
        k, own = fates[stage], replace(key, variant=stage)
        yield Estimate(own, k / left if left else None, None, None, k, left, "count", Counts())
        left -= k


def funnel(results: Results[RationalizationSettings]) -> Iterator[Estimate]:
    """`k` is what a filter dropped, of the `n` that reached it."""
    fates: dict[tuple[str, str], Counter[str | None]] = defaultdict(Counter)
    for it in results.verdicts:
        if it.task in (ENTITY_FILTER, PAIR_FILTER):
            fates[it.task, it.response.partition(":")[0]][it.label] += 1
    config, study = results.config, results.study
    for dataset in dict(config.tables(study)):
        if not config.datasets[dataset].compare:
            continue
        key = Key(study, "entities_dropped", dataset=dataset, language="en", rater=RULES)
        yield from _stages(key, OF_ENTITIES, fates[ENTITY_FILTER, dataset])
        key = replace(key, metric="pairs_dropped", rater="")
        if config.judges_of(study):
            key = replace(key, rater=first_judge(config, study))
            yield from _stages(key, OF_PAIRS, fates[PAIR_FILTER, dataset])
        else:
            for blank in _stages(key, OF_PAIRS, Counter()):
                yield replace(blank, k=None, method="", note=NO_JUDGE)


def against_people(results: Results[RationalizationSettings]) -> Iterator[Estimate]:
    """Precision and recall are of what is dropped. The residual is of the pairs that were kept."""
    verdicts = [it for it in results.verdicts if it.task in (*JUDGED, PAIR_FILTER) and it.label]
    kept = {it.response for it in verdicts if it.label == KEPT}
    for task, fate in JUDGED.items():
        own = [it for it in verdicts if it.task == task]
        if not (others := {it.rater for it in own} - results.config.judges.keys()):
            continue
        key = Key(results.study, dataset=POOLED, variant=fate)
        rated = sorted({it.response for it in own})
        yield from agreement_on(results, task, key, rated, holds=lambda label: label == FALSE)
        for person in sorted(others & people_in(results)):
            by_pair = defaultdict(list)
            for it in own:
                if it.rater == person and it.response in kept:
                    by_pair[it.response].append(it.label == FALSE)
            cell: Cell[Response] = Cell(replace(key, rater=person), [], results.precision)
            yield cell.estimate(RESIDUAL, estimators.rate([*by_pair.values()], results.precision))
