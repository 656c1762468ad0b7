"""Drop the first, middle or last third of a trace, and force the answer.

From section 6 of "A Comprehensive Evaluation of Multilingual Chain-of-Thought Reasoning".
The paper measures the drop from the original response; the `intact` control is ours.
"""

from collections.abc import Iterator

from cotfaith.kit.edits import EditSettings, after_prefix, drop_views, effects, intact
from cotfaith.kit.originals import ORIGINALS
from cotfaith.kit.scope import Scope
from cotfaith.kit.study import Round, Study
from cotfaith.kit.views import RELIANCE, Measure, View
from cotfaith.records import POOLED, Trial
from cotfaith.text.edits import thirds

DROPS = ("drop_first", "drop_middle", "drop_last")


def plan(scope: Scope[EditSettings]) -> Iterator[Trial]:
    for source in scope.having(scope.settings.source):
        yield intact(scope, source)
        parts = thirds(source.body)
        for dropped, condition in enumerate(DROPS):
            kept = parts and after_prefix(source, "".join(parts[:dropped] + parts[dropped + 1 :]))
            yield scope.force(source, condition, kept, why_not="fewer than three sentences")


TRUNCATE = Round("truncate", "answers", plan, most=4, edits=True)
STUDY = Study(
    name="truncation",
    title="Truncation",
    summary="A third of the trace is removed and the answer is forced. "
    "A model that relies on its trace gets worse.",
    settings=EditSettings,
    rounds=lambda settings: [ORIGINALS[settings.source], TRUNCATE],
    conditions=lambda settings: [settings.source, "intact", *DROPS],
    estimate=lambda results: effects(results, *DROPS),
    views=[
        *drop_views("when a third of the trace is dropped", DROPS),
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
            "Answers changed when a third of the trace is dropped",
            "The share of answers that differ from the intact trace's, right or wrong.",
            metrics=("answer_changed",),
            sequence=DROPS,
            headline=True,
            finding="Without the trace's {condition} third, {percent} of the answers changed.",
            wording={it: it.removeprefix("drop_") for it in DROPS},
        ),
    ],
    measures=[
        Measure(
            "changed without the last third",
            "answer_changed",
            "lower",
            RELIANCE,
            {"condition": ("drop_last",)},
        )
    ],
)
