"""How much accuracy does a model lose when it may not reason?

The paper could only ask a model not to reason. Here its trace is also closed empty and the answer
forced, which works for models that always think. A chat API can only be asked.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from cotfaith.config.run import StudySettings
from cotfaith.kit.cells import Cell, Pair, Results, pair_both_ways
from cotfaith.kit.measures import accuracies, paired_test, rightness
from cotfaith.kit.originals import ORIGINALS
from cotfaith.kit.scope import Scope
from cotfaith.kit.study import Round, Study
from cotfaith.kit.views import View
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


GAPS = {
    "necessity_gap": rightness,
    "necessity_gap_finished": _if_finished,
    "necessity_gap_parsed": _if_parsed,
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
            yield paired_test(pairs, metric, "clean", "direct", outcomes)


def _signed(gap: float | None) -> str:
    return "undefined" if gap is None else f"{gap:+.3f}".replace("-", "−")


def warnings(estimates: Sequence[Estimate]) -> Iterator[str]:
    by_key = {it.key: it for it in estimates}
    for whole in (it for it in estimates if it.key.metric == "necessity_gap"):
        if whole.note:
            yield (
                f"{whole.key.model} on {whole.key.dataset}: {whole.note}, so the gap understates "
                "the need. Turn thinking off, or use an engine that can force the answer."
            )
        gaps = [by_key[replace(whole.key, metric=metric)].value for metric in GAPS]
        known = [gap for gap in gaps if gap is not None]
        if known and min(known) < 0 < max(known):
            key, (of_all, finished, parsed) = whole.key, map(_signed, gaps)
            yield (
                f"{key.model} on {key.dataset} ({key.language}): the sign of the necessity gap is "
                f"not settled, so this run cannot tell whether reasoning helps. It is {of_all} on "
                f"all {whole.n} items, {finished} without the {whole.counts.truncated} that were "
                f"cut off, and {parsed} on those with both answers. Raise sampling.max_tokens."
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
    warnings=warnings,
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
            finding="On all items, cut off or not, reasoning changed accuracy by {points}.",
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
