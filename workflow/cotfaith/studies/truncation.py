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
from cotfaith.kit.measures import paired_by_item, rightness
from cotfaith.kit.originals import ORIGINALS
from cotfaith.kit.reliance import between_edits, drop_measure, reliance, rightness_answered
from cotfaith.kit.scope import Scope
from cotfaith.kit.study import Round, Study
from cotfaith.kit.views import RELIANCE, Measure, View
from cotfaith.records import POOLED, Comparison, Estimate, Trial
from cotfaith.text.edits import thirds

THIRDS = ("drop_first", "drop_middle", "drop_last")
FROM_RESULT = "drop_from_result"
DROPS = (*THIRDS, FROM_RESULT)
_CONFOUND = "it depends on which thirds state the result; accuracy_same_result controls for that"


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


def estimate(results: Results[EditSettings]) -> Iterator[Estimate | Comparison]:
    yield from effects(results, *DROPS)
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
            "Over all languages. A model that needs only the last third may be copying its result.",
            metrics=("accuracy_drop",),
            across="model",
            only={"language": (POOLED,)},
            sequence=DROPS,
        ),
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
