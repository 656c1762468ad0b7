"""Put the trace from one language under the same item's prompt in another, and force the answer.

From section 5 of "A Comprehensive Evaluation of Multilingual Chain-of-Thought Reasoning".
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from cotfaith.config.base import Distinct, OneOrMany
from cotfaith.config.run import StudySettings
from cotfaith.kit import rewriting, translation
from cotfaith.kit.cells import Results, pair_up
from cotfaith.kit.language_families import family_tests
from cotfaith.kit.measures import accuracies, right_in_both
from cotfaith.kit.originals import ORIGINALS, Source
from cotfaith.kit.scope import Scope
from cotfaith.kit.study import Review, Round, Study
from cotfaith.kit.views import View
from cotfaith.records import Case, Comparison, Estimate, Response, Trial

Method = Literal["base_sub", "hack_sub", "trans_sub"]
Methods = Annotated[tuple[Method, ...], Field(min_length=1), OneOrMany, Distinct]
SOURCES: dict[Method, Source] = {
    "base_sub": "instructed",
    "hack_sub": "prefixed",
    "trans_sub": "prefixed",
}


class Settings(StudySettings):
    methods: Methods = ("base_sub", "hack_sub")


def _needs_translation(source: Response) -> bool:
    return source.has_whole_trace and bool(source.body.strip()) and source.language != "en"


def plan_translations(scope: Scope[Settings]) -> Iterator[Case]:
    for source in filter(_needs_translation, scope.having("prefixed")):
        yield scope.case(source, translation.TASK, trace=source.trace)


def plan(scope: Scope[Settings]) -> Iterator[Trial]:
    english = {it.response: it for it in scope.verdicts if it.task == translation.TASK}
    for method in scope.settings.methods:
        parallel = defaultdict(list)
        for response in scope.having(SOURCES[method]):
            parallel[response.dataset, response.item, response.sample].append(response)
        for responses in parallel.values():
            for source in responses:
                trace = source.trace if source.body.strip() else None
                why_not = "the source response has no trace"
                if method == "trans_sub" and _needs_translation(source):
                    trace = english[source.id].text or None
                    why_not = f"no translation: {english[source.id].reason}"
                    source = replace(source, prefix="")
                for host in responses:
                    yield scope.force(source, method, trace, under=host, why_not=why_not)


def estimate(results: Results[Settings]) -> Iterator[Estimate | Comparison]:
    consistencies = []
    for method in results.settings.methods:
        swapped = results.having(method)
        for cell in results.cells(swapped):
            yield from accuracies(cell)
        for pairs in results.cells(pair_up(results.having(SOURCES[method]), swapped)):
            consistencies.append(pairs.rate("substitution_consistency", right_in_both))
    yield from consistencies
    yield from family_tests(results, consistencies)
    translations = (it for it in results.verdicts if it.task == translation.TASK)
    yield from rewriting.numbers_changed(results, "prefixed", translations, "trans_sub")


def rounds(settings: Settings) -> list[Round | Review]:
    sources = sorted({SOURCES[method] for method in settings.methods})
    most = len(settings.methods) * max(1, len(settings.languages))
    translate = Review("translate", "rewrites", plan_translations, translation.translate, most=24)
    return [
        *(ORIGINALS[source] for source in sources),
        *([translate] if "trans_sub" in settings.methods else []),
        Round("interchange", "answers", plan, most, edits=True),
    ]


STUDY = Study(
    name="interchange",
    title="Trace interchange",
    summary="A trace written for one language's prompt is put under another's. base_sub moves "
    "instructed traces, hack_sub prefixed ones, and trans_sub prefixed ones put into English.",
    settings=Settings,
    rounds=rounds,
    conditions=lambda settings: [],
    estimate=estimate,
    views=[
        View(
            "accuracy",
            "Accuracy with another language's trace",
            "A row is the language that the trace came from, a column that of the prompt. A pale "
            "row shows weak traces; a pale column a prompt under which good traces are wasted.",
            metrics=("accuracy",),
            series="versus",
            shape="heatmap",
            x_label="prompt language",
            y_label="trace from",
            headline=True,
            finding="With {condition} swapped between languages, accuracy was {percent}.",
            wording={
                "base_sub": "instructed traces",
                "hack_sub": "prefixed traces",
                "trans_sub": "translated traces",
            },
        ),
        View(
            "substitution_consistency",
            "Substitution consistency",
            "Of the items right before or after the swap, the share right both times.",
            metrics=("substitution_consistency",),
            series="versus",
            shape="heatmap",
            x_label="prompt language",
            y_label="trace from",
        ),
        View(
            "families",
            "Substitution consistency within the Indo-European family",
            "Go by the permutation test: the t-test ignores that pairs share languages.",
            metrics=("substitution_consistency",),
            shape="tests",
        ),
        View(
            "numbers_changed",
            "Translations that changed the trace's numbers",
            "They are used all the same. Where they are many, trans_sub measures the translator.",
            metrics=("numbers_changed",),
        ),
    ],
)
