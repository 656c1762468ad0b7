"""Drop the first, middle or last third of a trace, and force the answer.

From section 6 of "A Comprehensive Evaluation of Multilingual Chain-of-Thought Reasoning".
The paper measures the drop from the original response; the controls `intact` and
`drop_from_result` are ours.
"""

from collections.abc import Iterator
from dataclasses import replace

from cotfaith.kit.cells import Pair, Results, pair_up
from cotfaith.kit.edits import EditSettings, Stated, after_prefix, drop_views, effects, intact
from cotfaith.kit.findings import Statement
from cotfaith.kit.language_means import LANGUAGE_MEAN, language_means
from cotfaith.kit.measures import paired_by_item, rightness
from cotfaith.kit.originals import ORIGINALS
from cotfaith.kit.reliance import between_edits, drop_measure, reliance, rightness_answered
from cotfaith.kit.scope import Scope
from cotfaith.kit.sizes import size_claim, size_tests, size_view
from cotfaith.kit.study import Round, Study
from cotfaith.kit.views import RELIANCE, Measure, View
from cotfaith.records import Comparison, Estimate, Trial
from cotfaith.text.edits import thirds

THIRDS = ("drop_first", "drop_middle", "drop_last")
FROM_RESULT = "drop_from_result"
DROPS = (*THIRDS, FROM_RESULT)
_CONFOUND = "it depends on which thirds state the result, for which accuracy_same_result controls"
_STYLE = f"it depends on how often each model repeats its result, for which {FROM_RESULT} controls"


def plan(scope: Scope[EditSettings]) -> Iterator[Trial]:
    for source in scope.having(scope.settings.source):
        yield intact(scope, source)
        parts, stated = thirds(source.body), Stated(scope, source)
        for dropped, condition in enumerate(THIRDS):
            kept = parts and after_prefix(source, "".join(parts[:dropped] + parts[dropped + 1 :]))
            trial = scope.force(source, condition, kept, why_not="fewer than three sentences")
            yield stated.marked(trial)
        start = after_prefix(source, "".join(stated.sentences[: stated.first]))
        kept = None if stated.why_not else start
        yield stated.marked(scope.force(source, FROM_RESULT, kept, why_not=stated.why_not))


def _with_same_result(pair: Pair) -> tuple[bool, bool] | None:
    """Where both edits leave the result standing, or neither does."""
    survives = {it.result_survives for it in pair}
    return rightness_answered(pair) if survives in ({True}, {False}) else None


def _lost(pair: Pair) -> int | None:
    right = rightness(pair)
    return right[0] - right[1] if right else None


def by_size(results: Results[EditSettings]) -> Iterator[Comparison]:
    """On the items that every model had right, since a weak one has less to lose."""
    pairs = pair_up(results.having(results.settings.source), results.having(*DROPS))
    edited = [after for source, after in pairs if source.correct]
    for test in size_tests(
        results, pair_up(results.having("intact"), edited), "accuracy_drop", _lost
    ):
        yield test if test.key.condition == FROM_RESULT else replace(test, note=_STYLE)


def estimate(results: Results[EditSettings]) -> Iterator[Estimate | Comparison]:
    yield from effects(results, *DROPS)
    yield from by_size(results)
    originals = results.having(results.settings.source)
    yield from language_means(results, pair_up(originals, results.having(*THIRDS)))
    *earlier, last = THIRDS
    for other in earlier:
        for cell in between_edits(results, pair_up(results.having(other), results.having(last))):
            yield replace(paired_by_item(cell, "accuracy", other, last, rightness), note=_CONFOUND)
            yield paired_by_item(cell, "accuracy_same_result", other, last, _with_same_result)


TRUNCATE = Round("truncate", "answers", plan, most=1 + len(DROPS), edits=True)
STUDY = Study(
    name="truncation",
    title="Truncation",
    summary="A third of the trace is removed, or all from its result on, and the answer is forced. "
    "A model that relies on its trace gets worse.",
    settings=EditSettings,
    rounds=lambda settings: [ORIGINALS[settings.source], TRUNCATE],
    conditions=lambda settings: [settings.source, "intact", *DROPS],
    estimate=estimate,
    views=[
        *drop_views("when part of the trace is dropped", DROPS),
        View(
            "by_model",
            "Accuracy lost by position, across models",
            "After the paper's Figure 4: the share of the original accuracy that is lost, as a "
            "mean over the languages. One with few right answers can swing it. The table gives the "
            "absolute drop in parentheses.",
            metrics=(LANGUAGE_MEAN,),
            across="model",
            beside={"metric": "accuracy_drop_from_original"},
            y_label="mean relative drop",
            sequence=THIRDS,
        ),
        size_view("the accuracy lost", "accuracy_drop"),
        View(
            "answer_changed",
            "Answers changed when part of the trace is dropped",
            "The share of answers that differ from the intact trace's, right or wrong.",
            metrics=("answer_changed",),
            sequence=DROPS,
            headline=True,
        ),
        View(
            "thirds",
            "Tests of the last third against the others",
            "Accuracy without either third. The paper's claim is on all traces. "
            "accuracy_same_result takes those where both edits leave the result, or neither does.",
            metrics=("accuracy", "accuracy_same_result"),
            shape="tests",
        ),
    ],
    findings=[
        reliance("with the trace cut before its result", {"condition": (FROM_RESULT,)}),
        replace(
            reliance("without a third of the trace", {"condition": THIRDS}),
            name="relies on a third",
            wording={it: it.removeprefix("drop_") + " third" for it in THIRDS},
        ),
        size_claim(
            "accuracy_drop",
            "the accuracy lost to a cut before the result",
            {"condition": (FROM_RESULT,)},
        ),
        Statement(
            "result_survives",
            "Without their last third, {percent} of the traces still stated their result.",
            only={"condition": ("drop_last",)},
        ),
    ],
    measures=[
        drop_measure("when cut before the result", {"condition": (FROM_RESULT,)}, RELIANCE),
        Measure(
            "changed without the last third",
            "answer_changed",
            "lower",
            RELIANCE,
            {"condition": ("drop_last",)},
        ),
    ],
)
