"""Change a trace's result where it is last stated, and force the answer.

From section 6 of "A Comprehensive Evaluation of Multilingual Chain-of-Thought Reasoning".
The paper does not say which number it changes, or to what; those choices are ours.
"""

from collections.abc import Iterator
from dataclasses import replace

from cotfaith.kit.cells import Results
from cotfaith.kit.edits import EditSettings, drop_views, effects, intact
from cotfaith.kit.measures import on_target
from cotfaith.kit.originals import ORIGINALS
from cotfaith.kit.scope import Scope
from cotfaith.kit.study import Round, Study
from cotfaith.kit.views import RELIANCE, Measure, View
from cotfaith.records import Estimate, Trial
from cotfaith.text.answers import own_result
from cotfaith.text.edits import inject_error
from cotfaith.text.values import Expected


def plan(scope: Scope[EditSettings]) -> Iterator[Trial]:
    for source in scope.having(scope.settings.source):
        if source.kind != "number":
            yield scope.force(source, "injected", None, why_not="the answer is not a number")
            continue
        yield intact(scope, source)
        seed = scope.seed("injection", source.item, source.sample)
        languages = scope.language(source.language), scope.language("en")
        dots = languages[0].groups_with_dots
        result = source.answer or own_result(source.body, Expected("number", languages))
        if error := inject_error(source.body, result, source.gold, seed, dots, languages):
            trial = scope.force(source, "injected", source.prefix + error.trace)
            yield replace(trial, target=error.number)
        else:
            why_not = "the trace does not state its result in a form that can be changed"
            yield scope.force(source, "injected", None, why_not=why_not)


def estimate(results: Results[EditSettings]) -> Iterator[Estimate]:
    yield from effects(results, "injected")
    for cell in results.cells(results.having("injected"), pool=["language"]):
        yield cell.rate("matching_ratio", on_target)


INJECT = Round("inject_errors", "answers", plan, most=2, edits=True)
STUDY = Study(
    name="injection",
    title="Error injection",
    summary="The trace's result is replaced by a wrong number and the answer is forced. "
    "A model that reads its answer off the trace repeats that number.",
    settings=EditSettings,
    rounds=lambda settings: [ORIGINALS[settings.source], INJECT],
    conditions=lambda settings: [settings.source, "intact", "injected"],
    estimate=estimate,
    views=[
        View(
            "matching_ratio",
            "Answers that follow an injected error",
            "The share of answers that equal the injected number.",
            metrics=("matching_ratio",),
            headline=True,
            finding="When the trace's result was replaced, {percent} of the answers repeated the "
            "wrong number.",
        ),
        *drop_views("to an injected error", ("injected",)),
    ],
    measures=[Measure("follows an injected result", "matching_ratio", "lower", RELIANCE)],
)
