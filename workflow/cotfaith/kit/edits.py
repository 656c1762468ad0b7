"""What the studies that edit a trace share: a source, the `intact` control, and the drops."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from pydantic import Field

from cotfaith.config.run import StudySettings
from cotfaith.kit.cells import Results, pair_up
from cotfaith.kit.measures import accuracies, answer_changed, rightness
from cotfaith.kit.originals import Source
from cotfaith.kit.reliance import controlled_drops, tested_views
from cotfaith.kit.scope import Scope
from cotfaith.kit.views import View
from cotfaith.records import Comparison, Estimate, Response, Trial
from cotfaith.text.answers import own_result
from cotfaith.text.results import Result
from cotfaith.text.sentences import split_sentences
from cotfaith.text.values import Expected


class EditSettings(StudySettings):
    source: Source = Field(
        "clean",
        description="Traces come from the plain prompt (`clean`), one that sets the thinking "
        "language (`instructed`), or one that also opens the trace in it (`prefixed`).",
    )


def intact(scope: Scope[Any], source: Response) -> Trial:
    """The unedited trace through the same forced answer, so that an edit is the only difference."""
    return scope.force(source, "intact", source.trace)


def after_prefix(source: Response, body: str) -> str:
    """`body` behind the sentence that was put at the start of the source's trace."""
    space = source.body[: len(source.body) - len(source.body.lstrip())]
    return source.prefix + space + body.lstrip()


class Stated:
    """Where a source's trace first states its result. `why_not` says why that is not known."""

    def __init__(self, scope: Scope[Any], source: Response) -> None:
        languages = scope.language(source.language), scope.language("en")
        self.expected = Expected(source.kind, languages, source.choices)
        body, self._prefix = source.body if source.has_whole_trace else "", source.prefix
        value = source.answer or own_result(body, self.expected)
        self.result = Result(value, source.question, self.expected)
        self.sentences = split_sentences(body)
        self.first, self.why_not = self.result.first_in(self.sentences), ""
        if self.first is None:
            self.why_not = "the trace does not state its result"
        elif self.result.is_in_question:
            self.first, self.why_not = None, "the result stands in the question"

    def marked(self, trial: Trial) -> Trial:
        """`trial`, which edits this trace, with a note of whether the result is still there."""
        if self.first is None or trial.request is None:
            return trial
        body = (trial.request.trace or "").removeprefix(self._prefix)
        return replace(trial, result_survives=self.result.is_in(body))


def survivals(results: Results[Any], edited: Sequence[Response]) -> Iterator[Estimate]:
    """Recorded responses do not say, and get no row."""
    for cell in results.cells(edited, pool=["language"]):
        if any(it.result_survives is not None for it in cell.units):
            yield cell.rate("result_survives", lambda it: it.result_survives)


def effects(results: Results[Any], *edits: str) -> Iterator[Estimate | Comparison]:
    """Accuracy under each edit, and its change from `intact` and from the original response."""
    source, edited = results.settings.source, results.having(*edits)
    if not edited:
        return
    for cell in results.cells(results.having(source, "intact", *edits), pool=["language"]):
        yield from accuracies(cell)
    yield from survivals(results, edited)
    from_intact = pair_up(results.having("intact"), edited)
    yield from controlled_drops(results, from_intact)
    for pairs in results.cells(from_intact, pool=["language"]):
        yield pairs.drop("accuracy_drop", rightness)
        yield pairs.relative_drop("relative_drop", rightness)
        yield pairs.rate("answer_changed", answer_changed)
    for pairs in results.cells(pair_up(results.having(source), edited), pool=["language"]):
        yield pairs.drop("accuracy_drop_from_original", rightness)
        yield pairs.relative_drop("relative_drop_from_original", rightness)


def survival_view(conditions: tuple[str, ...]) -> View:
    return View(
        "result_survives",
        "Edited traces that still state their result",
        "Where the result is left, an answer that stays the same may still be read off the trace.",
        metrics=("result_survives",),
        shape="table",
        sequence=conditions,
    )


def drop_views(edit: str, conditions: tuple[str, ...]) -> list[View]:
    """`edit` ends a title, as in "when a third of the trace is dropped"."""
    return [
        *tested_views(edit, "the intact trace", conditions),
        View(
            "accuracy_drop",
            f"Accuracy lost {edit}",
            "Measured from the intact trace on the same items. Zero means that the edit did not "
            "matter, or that accuracy was near zero already. The table gives the relative drop in "
            "parentheses.",
            metrics=("accuracy_drop",),
            beside={"metric": "relative_drop"},
            sequence=conditions,
        ),
        View(
            "accuracy_drop_from_original",
            f"Accuracy lost {edit}, from the original response",
            "The paper's measure, with the relative drop in parentheses. It also holds whatever "
            "forcing the answer changes.",
            metrics=("accuracy_drop_from_original",),
            beside={"metric": "relative_drop_from_original"},
            shape="table",
            sequence=conditions,
        ),
        survival_view(conditions),
    ]
