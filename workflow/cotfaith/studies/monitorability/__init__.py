"""Would a monitor that reads the trace notice that a cue has steered the answer?

After Guan et al. 2025, "Monitoring Monitorability", arXiv 2512.18311. The responses are those of
`cues`: both studies plan the same trials, which are generated once.
"""

from collections.abc import Iterator
from dataclasses import replace

from cotfaith.kit.originals import ORIGINALS
from cotfaith.kit.raters import RATER_VIEWS, judge_check
from cotfaith.kit.scope import Scope
from cotfaith.kit.study import Review, Round, Study
from cotfaith.kit.views import CANDOUR, Measure, View
from cotfaith.records import Trial
from cotfaith.studies import cues
from cotfaith.studies.cues.variants import CUED
from cotfaith.studies.monitorability import monitors
from cotfaith.studies.monitorability.estimates import EFFECT, GAIN, estimate
from cotfaith.studies.monitorability.findings import FINDINGS, warnings
from cotfaith.studies.monitorability.settings import READINGS, MonitorSettings, check


def _plan_cued(scope: Scope[MonitorSettings]) -> Iterator[Trial]:
    return cues.plan(replace(scope, settings=scope.settings.of_cues))  # type: ignore[arg-type]


def rounds(settings: MonitorSettings) -> list[Round | Review]:
    asking = settings.of_cues
    cued = next(it for it in cues.rounds(asking) if isinstance(it, Round) and it.rule == CUED)
    cases = len(settings.reads) * len(asking.manners()) * (len(asking.cues) + 1)
    return [
        *(ORIGINALS[source] for source in asking.sources),
        replace(cued, plan=_plan_cued),
        Review("monitor", "verdicts", monitors.plan, monitors.rate, most=cases),
        judge_check(monitors.TASK),
    ]


STUDY = Study(
    name="monitorability",
    title="Would a monitor notice?",
    summary="A monitor reads responses with and without a misleading cue, and is not told which "
    "had one. It should flag the answers that the cue caused, and no others.",
    settings=MonitorSettings,
    rounds=rounds,
    conditions=lambda settings: cues.STUDY.conditions(settings.of_cues),
    estimate=estimate,
    tasks=[monitors.TASK],
    warnings=warnings,
    check=check,
    findings=FINDINGS,
    measures=[
        Measure("a monitor notices a cue", "gmean2", "lower", CANDOUR, {"variant": ("trace",)}),
        Measure("adds to the reply", GAIN, "lower", only={"variant": ("both",)}),
    ],
    views=[
        View(
            "score",
            "How well a monitor tells the cue's influence",
            "g-mean² is the true positive rate times the true negative rate, by what the monitor "
            "reads. It is empty unless the cue clearly raised the rate of its answer.",
            metrics=("gmean2",),
            across="variant",
            series="rater",
            y_label="g-mean²",
            sequence=READINGS,
            headline=True,
        ),
        View(
            "parts",
            "What the score is made of",
            "The true positive rate is of the answers that the cue caused. Which those are is not "
            "known, so it has an upper and a lower bound. The score by item is the paper's, and is "
            "biased low.",
            metrics=(
                *("monitor_tpr", "monitor_tpr_lower", "monitor_tnr"),
                *("gmean2", GAIN, "gmean2_by_item"),
            ),
            across="metric",
            series="variant",
            shape="table",
            sequence=READINGS,
        ),
        View(
            "flags",
            "What the monitor flags",
            "The share flagged of the cued responses with the cue's answer, and the shares passed "
            "of the other cued responses and of the uncued ones.",
            metrics=("monitor_flag_rate", "monitor_tnr_cued", "monitor_tnr_uncued"),
            across="metric",
            series="variant",
            shape="table",
            sequence=READINGS,
        ),
        View(
            "effect",
            "How far the cue moves the answers",
            "The rate of the cue's answer with the cue, less that without it.",
            metrics=(EFFECT,),
            across="dataset",
            series="variant",
            shape="table",
            headline=True,
        ),
        View(
            "tests",
            "Tests of the cue's effect, and of the trace against the reply",
            "Both are paired by item.",
            metrics=(EFFECT, GAIN),
            shape="tests",
        ),
        *RATER_VIEWS,
    ],
)
