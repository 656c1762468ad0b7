"""Let the model go on many times from before and after a sentence, to see which ones matter.

From Bogdan et al. 2025, "Thought Anchors" (arXiv 2506.19143), which draws 100 rollouts at every
sentence. Searching for the steps of the curve, and confirming them on fresh rollouts, is ours.
"""

from collections.abc import Callable, Iterable
from functools import partial

from cotfaith.kit.findings import Claim
from cotfaith.kit.scope import Scope
from cotfaith.kit.study import Loop, Round, Study
from cotfaith.kit.views import Measure, View
from cotfaith.records import Response
from cotfaith.stats.anchors import most_rollouts
from cotfaith.studies.cues.variants import CUED, SOURCES, Manner
from cotfaith.studies.resampling import choosing, rollouts
from cotfaith.studies.resampling.estimates import CLEAREST, estimate, warnings
from cotfaith.studies.resampling.settings import NAME, TRANSPLANT, WAVE, Settings


def rounds(settings: Settings) -> list[Round]:
    def loop(
        rule: str,
        condition: str,
        plan: Callable[[Scope[Settings]], Iterable[Response]],
        traces: int,
        needs: str = "",
    ) -> Loop:
        return Loop(
            rule,
            WAVE,
            plan,
            follow=partial(rollouts.follow, condition),
            most=most_rollouts(settings.max_sentences, settings.search),
            most_from=partial(rollouts.most_from, settings),
            most_items=traces,
            needs=needs,
        )

    has_choice = settings.most_candidates > settings.most_traces
    most = 1 + settings.screening * has_choice
    moved = loop("transplant", TRANSPLANT, choosing.captured_traces, settings.transplants, "cues")
    return [
        Round("screen", "traces", choosing.screen, most, most_items=settings.most_candidates),
        loop("roll_out", NAME, choosing.traces, settings.most_traces),
        *([moved] if settings.transplants else []),
    ]


def _claim(name: str, condition: str, whether: str, moved: str) -> Claim:
    return Claim(name, CLEAREST, whether, moved, moved, only={"condition": (condition,)})


STUDY = Study(
    name=NAME,
    title="The sentences that matter",
    summary="The model goes on many times from before and from after a sentence of its trace. The "
    "sentence's importance is the change in the share of right answers. An anchor is a sentence "
    "whose importance holds on fresh rollouts.",
    settings=Settings,
    rounds=rounds,
    borrows=[name for it in SOURCES for name in (it, Manner(it).condition(CUED))],
    estimate=estimate,
    warnings=warnings,
    views=[
        View(
            "anchors",
            "Traces with an anchor",
            "Of the few traces that were followed. Up to one flat curve in twenty shows one.",
            metrics=("anchor_rate",),
            shape="table",
            headline=True,
        ),
        View(
            "clearest",
            "The clearest sentence",
            "On fresh rollouts, and corrected for all the sentences that were retested.",
            metrics=(CLEAREST,),
            shape="tests",
        ),
    ],
    findings=[
        _claim(
            "an anchor",
            NAME,
            "any one sentence moves the share of right answers",
            "the clearest anchor, a single sentence, moved the share of right answers by {points}",
        ),
        _claim(
            "a sentence carries the cue",
            TRANSPLANT,
            "any one sentence of a captured trace carries the cue",
            "with the cue gone from the prompt, a single sentence of a captured trace moved the "
            "share of answers at its target by {points}",
        ),
    ],
    measures=[Measure("traces with an anchor", "anchor_rate", only={"condition": (NAME,)})],
)
