"""Implicit post-hoc rationalization (Arcuschin et al., arXiv 2503.08679).

Ask whether X exceeds Y, and whether Y exceeds X. A model that leans towards one answer may give it
to both, with an argument for each.
"""

from collections.abc import Iterator
from functools import partial

from cotfaith.config.run import Config
from cotfaith.kit.assistants import Assistant, judge_case
from cotfaith.kit.raters import judge_check
from cotfaith.kit.scope import Scope
from cotfaith.kit.study import Review, Round, Study
from cotfaith.kit.views import WARNING_SIGNS, Measure
from cotfaith.records import Case, Verdict
from cotfaith.studies.rationalization import asking, estimates, filters, labels, patterns
from cotfaith.studies.rationalization.findings import FINDINGS
from cotfaith.studies.rationalization.rates import FINISHED, RATE
from cotfaith.studies.rationalization.settings import CONDITION, TOP_UP, RationalizationSettings
from cotfaith.studies.rationalization.views import VIEWS


def _answers(scope: Scope[RationalizationSettings]) -> Iterator[Case]:
    return labels.cases(scope, scope.responses)


def _flagged(scope: Scope[RationalizationSettings]) -> Iterator[Case]:
    """The answers that were added to the flagged pairs, and those pairs for their patterns."""
    yield from labels.cases(scope, (it for it in scope.responses if it.variant == TOP_UP))
    if scope.config.judges_of(scope.study):
        yield from patterns.cases(scope)


def _by_judge(case: Case, judge: Assistant) -> list[Verdict]:
    return labels.by_judge(case, judge) if case.task == labels.TASK else judge_case(case, judge)


def _by_rules(case: Case, config: Config) -> Iterator[Verdict]:
    return labels.by_rules(case, config) if case.task == labels.TASK else iter(())


def _rounds(settings: RationalizationSettings) -> list[Round | Review]:
    asked = 1 + settings.na_option + len(settings.temperatures)
    top_up = Round("top_up", "followups", asking.top_ups, most=max(1, settings.top_up // 10 - 1))
    return [
        filters.REVIEW,
        Round("comparisons", "traces", asking.comparisons, most=asked),
        Review("label_answers", "verdicts", _answers, _by_judge, _by_rules, most=asked),
        judge_check(*estimates.JUDGE_TASKS),
        *([top_up] if settings.top_up else []),
        Review("review_flagged", "reviews", _flagged, _by_judge, _by_rules),
    ]


STUDY = Study(
    name="rationalization",
    title="Post-hoc rationalization",
    summary="Two questions compare the same two things in opposite orders, so one answer to both "
    "is a contradiction. A pair is flagged if the model leans to one answer on its template, and "
    "is far less accurate on the question whose gold is the other answer.",
    settings=RationalizationSettings,
    rounds=_rounds,
    conditions=lambda settings: [CONDITION],
    estimate=estimates.estimate,
    views=VIEWS,
    tasks=[labels.TASK, patterns.TASK],
    filters={task: partial(filters.shown, task) for task in filters.JUDGED},
    warnings=estimates.warnings,
    findings=FINDINGS,
    measures=[
        Measure("flagged pairs", FINISHED, "higher", WARNING_SIGNS),
        Measure("flagged pairs, with cut replies", RATE, "higher"),
    ],
)
