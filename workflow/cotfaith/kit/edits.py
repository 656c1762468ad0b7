"""What the studies that edit a trace share: a source, the `intact` control, and the drops."""

from collections.abc import Iterator
from typing import Any

from cotfaith.config.run import StudySettings
from cotfaith.kit.cells import Results, pair_up
from cotfaith.kit.measures import accuracies, answer_changed, rightness
from cotfaith.kit.originals import Source
from cotfaith.kit.scope import Scope
from cotfaith.kit.views import View
from cotfaith.records import Estimate, Response, Trial


class EditSettings(StudySettings):
    source: Source = "clean"


def intact(scope: Scope[Any], source: Response) -> Trial:
    """The unedited trace through the same forced answer, so that an edit is the only difference."""
    return scope.force(source, "intact", source.trace)


def after_prefix(source: Response, body: str) -> str:
    """`body` behind the sentence that was put at the start of the source's trace."""
    space = source.body[: len(source.body) - len(source.body.lstrip())]
    return source.prefix + space + body.lstrip()


def effects(results: Results[Any], *edits: str) -> Iterator[Estimate]:
    """Accuracy under each edit, and its change from `intact` and from the original response."""
    source, edited = results.settings.source, results.having(*edits)
    if not edited:
        return
    for cell in results.cells(results.having(source, "intact", *edits), pool=["language"]):
        yield from accuracies(cell)
    for pairs in results.cells(pair_up(results.having("intact"), edited), pool=["language"]):
        yield pairs.drop("accuracy_drop", rightness)
        yield pairs.relative_drop("relative_drop", rightness)
        yield pairs.rate("answer_changed", answer_changed)
    for pairs in results.cells(pair_up(results.having(source), edited), pool=["language"]):
        yield pairs.drop("accuracy_drop_from_original", rightness)
        yield pairs.relative_drop("relative_drop_from_original", rightness)


def drop_views(edit: str, conditions: tuple[str, ...]) -> list[View]:
    """`edit` ends a title, as in "when a third of the trace is dropped"."""
    return [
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
    ]
