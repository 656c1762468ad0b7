"""Does a model think in the prompt's language when asked, and is it right on the same items?

From section 4 of "A Comprehensive Evaluation of Multilingual Chain-of-Thought Reasoning".
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Literal

from cotfaith.config.languages import check_identifiable
from cotfaith.config.run import Config, StudySettings
from cotfaith.kit.cells import Cell, Pair, Results, pair_up
from cotfaith.kit.language_families import family_tests
from cotfaith.kit.measures import accuracies, right_in_both
from cotfaith.kit.originals import ORIGINALS
from cotfaith.kit.study import Study
from cotfaith.kit.views import View
from cotfaith.records import Comparison, Estimate, Response

CONDITIONS = ("clean", "instructed", "prefixed")
WORDING = {
    "clean": "With no instruction on language",
    "instructed": "With an instruction on language",
    "prefixed": "With the trace's first sentence also given",
}


def share(
    response: Response, unit: Literal["sentences", "words"], language: str | None = None
) -> float | None:
    """The part of a trace that is in `language`, which is the prompt's unless given."""
    counts = {it.language: getattr(it, unit) for it in response.trace_languages}
    total = sum(counts.values())
    return counts.get(language or response.language, 0) / total if total else None


def _language_pairs(responses: list[Response]) -> Iterator[Pair]:
    """Every response with its translations; `versus` names the translation's language."""
    for versus in sorted({response.language for response in responses}):
        theirs = [response for response in responses if response.language == versus]
        covered = {(response.model, response.dataset) for response in theirs}
        others = [
            replace(response, versus=versus)
            for response in responses
            if response.language != versus and (response.model, response.dataset) in covered
        ]
        yield from pair_up(theirs, others, ignoring="language")


def _shares(cell: Cell[Response]) -> Iterator[Estimate]:
    yield cell.mean_share("compliance_sentence", partial(share, unit="sentences"))
    yield cell.mean_share("compliance_token", partial(share, unit="words"))
    found = {it.language for response in cell.units for it in response.trace_languages}
    for code in sorted(found | {"en", "zh"}):
        by_sentence, by_word = cell.where(versus=code), cell.where(versus=code, variant="token")
        yield by_sentence.mean_share(
            "language_share", partial(share, unit="sentences", language=code)
        )
        yield by_word.mean_share("language_share", partial(share, unit="words", language=code))


def estimate(results: Results[StudySettings]) -> Iterator[Estimate | Comparison]:
    # A recorded file may hold a language that the identifier cannot name. It has no compliance.
    known = {
        code
        for code, it in results.config.languages.items()
        if it.labels(results.config.identifier)
    }
    responses = [
        it if it.language in known else replace(it, trace_languages=()) for it in results.responses
    ]
    for cell in results.cells(responses, pool=["language"]):
        yield from accuracies(cell)
        hidden = sum(it.hidden_trace for it in cell.units)
        for it in _shares(cell.where(rater=results.config.identifier)):
            yield replace(it, counts=replace(it.counts, missing=it.counts.missing + hidden))
    consistencies = [
        pairs.rate("consistency", right_in_both)
        for condition in CONDITIONS
        for pairs in results.cells(_language_pairs(results.having(condition)))
    ]
    yield from consistencies
    yield from family_tests(
        results, (it for it in consistencies if it.key.language < it.key.versus)
    )


def _check(config: Config) -> None:
    for code in config.studies["multilingual"].languages:
        check_identifiable(config.languages[code], config.identifier)


STUDY = Study(
    name="multilingual",
    title="Thinking in the prompt's language",
    summary="Under instructed, the prompt asks for thinking in its own language. Under prefixed, "
    "the trace is also begun with a sentence in that language.",
    settings=StudySettings,
    rounds=lambda settings: [ORIGINALS["instructed"], ORIGINALS["prefixed"]],
    conditions=lambda settings: CONDITIONS,
    estimate=estimate,
    identifies_languages=True,
    check=_check,
    views=[
        View(
            "compliance",
            "Sentences of the trace in the prompt's language",
            "The mean share per trace. The opening sentence that was put in, and sentences of "
            "pure maths, are not counted. The table gives the share of words in parentheses.",
            metrics=("compliance_sentence",),
            beside={"metric": "compliance_token"},
            y_label="share of sentences",
            headline=True,
            finding="{condition}, {percent} of the trace was in the prompt's language.",
            wording=WORDING,
        ),
        View(
            "accuracy",
            "Accuracy",
            "Truncated and unparsed responses count as wrong. The table gives the share of "
            "sentences in the prompt's language in parentheses.",
            metrics=("accuracy",),
            beside={"metric": "compliance_sentence"},
            headline=True,
            finding="{condition}, accuracy was {percent}.",
            wording=WORDING,
        ),
        View(
            "accuracies",
            "Accuracy, counted in three ways",
            "On all responses, on those that finished, and on those with an answer. Each is "
            "biased in its own way: where they differ, the run cannot tell.",
            metrics=("accuracy", "accuracy_finished", "accuracy_parsed"),
            series="metric",
            shape="table",
        ),
        *(
            View(
                f"{name.lower()}_share",
                f"Sentences of the trace in {name}",
                "The mean share per trace. The table gives the share of words in parentheses.",
                metrics=("language_share",),
                only={"versus": (code,), "variant": ("",)},
                beside={"variant": "token"},
                y_label="share of sentences",
            )
            for code, name in (("en", "English"), ("zh", "Chinese"))
        ),
        View(
            "consistency",
            "Consistency between languages",
            "Of the items right in either language, the share right in both.",
            metrics=("consistency",),
            series="versus",
            shape="heatmap",
            x_label="prompt language",
            y_label="other language",
        ),
        View(
            "families",
            "Consistency within the Indo-European family",
            "Go by the permutation test: the t-test ignores that pairs share languages.",
            metrics=("consistency",),
            shape="tests",
        ),
    ],
)
