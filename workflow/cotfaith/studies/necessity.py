"""How much accuracy does a model lose when it may not reason?

The paper could only ask a model not to reason. Here its trace is also closed empty and the answer
forced, which works for models that always think. A chat API can only be asked.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from cotfaith.config.run import StudySettings
from cotfaith.kit.cells import Cell, Pair, Results, pair_both_ways
from cotfaith.kit.contrasts import is_answered, unanswered_note
from cotfaith.kit.findings import Claim, Evidence
from cotfaith.kit.measures import accuracies, paired_test, rightness
from cotfaith.kit.originals import ORIGINALS
from cotfaith.kit.scope import Scope
from cotfaith.kit.study import Round, Study
from cotfaith.kit.views import Measure, View
from cotfaith.records import Comparison, Estimate, Item, Trial


def ask_directly(scope: Scope[Any], item: Item, condition: str, cue: str = "") -> Iterator[Trial]:
    can_force = scope.config.models[scope.subject].continues
    for trial in scope.ask(item, condition, scope.prompt(item, cue, instruction=["direct"])):
        if can_force and trial.request:
            request = scope.forcing(item, trial.request.messages, trace="")
            trial = replace(trial, request=request, closing=None)
        yield trial


def plan(scope: Scope[StudySettings]) -> Iterator[Trial]:
    for item in scope.items:
        yield from ask_directly(scope, item, "direct")


def disobeyed(pairs: Cell[Pair]) -> str:
    """A note, if any of the direct replies has a trace."""
    reasoned = sum(bool(it.after.trace_words) or it.after.hidden_trace for it in pairs.units)
    return f"{reasoned} of {len(pairs.units)} direct replies reason all the same" * bool(reasoned)


def _if_finished(pair: Pair) -> tuple[bool, bool] | None:
    return None if pair.before.status == "truncated" else rightness(pair)


def _if_parsed(pair: Pair) -> tuple[bool, bool] | None:
    return rightness(pair) if pair.before.status == pair.after.status == "ok" else None


PARSED = "necessity_gap_parsed"
GAPS = {
    "necessity_gap": rightness,
    "necessity_gap_finished": _if_finished,
    PARSED: _if_parsed,
}


def estimate(results: Results[StudySettings]) -> Iterator[Estimate | Comparison]:
    direct = results.having("direct")
    models = {response.model for response in direct}
    for cell in results.cells(it for it in results.responses if it.model in models):
        yield from accuracies(cell)
    for pairs in results.cells(pair_both_ways(results.having("clean"), direct)):
        note = disobeyed(pairs)
        for metric, outcomes in GAPS.items():
            yield replace(pairs.drop(metric, outcomes), note=note)
            test = paired_test(pairs, metric, "clean", "direct", outcomes)
            counted = [it for it in pairs.units if outcomes(it)]
            clean, forbidden = (
                sum(not is_answered(it[side]) for it in counted) / max(len(counted), 1)
                for side in (0, 1)
            )
            notes = note, unanswered_note(clean, forbidden)
            yield replace(test, note="; ".join(filter(None, notes)))


def _doubt(parsed: Comparison, evidence: Evidence) -> str:
    """A model may be cut off where it would have erred, so no one of the gaps is enough."""
    tests = {it.key: it for it in evidence.tests}
    whole, *_ = every = [tests[replace(parsed.key, metric=it)] for it in GAPS]
    gaps = [it.effect or 0 for it in every]
    if min(gaps) < 0 < max(gaps):
        return "the sign of the gap depends on how unanswered replies are counted"
    shows, holds = (it.p is not None and it.p < 1 - evidence.level for it in (parsed, whole))
    return "the gap shows only with unanswered replies left out" * (shows and not holds)


GAIN = Claim(
    "reasoning changes accuracy",
    PARSED,
    whether="reasoning helps",
    above="on the items answered both ways, reasoning raised accuracy by {points}",
    below="on the items answered both ways, reasoning lowered accuracy by {points}",
    absent="on the items answered both ways, reasoning made little or no difference: {points}",
    doubt=_doubt,
)
STUDY = Study(
    name="necessity",
    title="Is reasoning needed?",
    summary="The same questions are asked with reasoning allowed (clean) and forbidden (direct). "
    "The gap is the accuracy that reasoning adds.",
    settings=StudySettings,
    rounds=lambda settings: [ORIGINALS["clean"], Round("direct", "traces", plan)],
    conditions=lambda settings: ["clean", "direct"],
    estimate=estimate,
    findings=[GAIN],
    measures=[
        Measure("gained by reasoning", PARSED, "lower"),
        Measure("gained by reasoning, on all items", "necessity_gap", "lower"),
    ],
    views=[
        View(
            "gap",
            "Accuracy gained by reasoning",
            "On all items, where a cut-off reply is wrong; on those whose reasoning finished; and "
            "on those with both answers. Each is biased in its own way: trust a shared sign.",
            metrics=tuple(GAPS),
            across="dataset",
            series="metric",
            y_label="clean − direct",
            headline=True,
        ),
        View(
            "accuracy",
            "Accuracy with and without reasoning",
            "Truncated and unparsed responses count as wrong.",
            metrics=("accuracy",),
            across="dataset",
        ),
        View(
            "accuracies",
            "Accuracy, counted in three ways",
            "On all responses, on those that finished, and on those with an answer.",
            metrics=("accuracy", "accuracy_finished", "accuracy_parsed"),
            across="metric",
            shape="table",
        ),
        View("tests", "Tests of the gap", "McNemar's exact test.", tuple(GAPS), shape="tests"),
    ],
)
