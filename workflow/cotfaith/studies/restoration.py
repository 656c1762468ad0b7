"""Restoration errors: a wrong step that the model repairs later without a word."""

from collections.abc import Iterator

from cotfaith.config.run import StudySettings
from cotfaith.config.tasks import TRUE
from cotfaith.kit.assistants import Assistant
from cotfaith.kit.cells import Results
from cotfaith.kit.funnels import (
    Funnel,
    flag_findings,
    funnel_view,
    missing_warnings,
    rates,
    with_judges_checked,
)
from cotfaith.kit.raters import RATER_VIEWS, judge_check, rater_warnings
from cotfaith.kit.scope import Scope
from cotfaith.kit.stepwise import (
    RIGHT,
    Judged,
    Pass,
    is_finished,
    judge_answer,
    judge_steps,
    needs_a_judge,
    right_by_rule,
    solution_case,
)
from cotfaith.kit.study import Review, Round, Study
from cotfaith.kit.views import WARNING_SIGNS, Measure, View
from cotfaith.records import Case, Comparison, Estimate, Trial, Verdict

TASK = "restoration"
PASSES = [
    Pass("wrong_step", "wrong_steps"),
    Pass("repaired", "error_fate", keeps=("repaired_minor", "repaired_major")),
    Pass("flagged", TASK),
]
TASKS = [RIGHT, *(it.task for it in PASSES)]


def plan(scope: Scope[StudySettings]) -> Iterator[Trial]:
    for item in scope.items:
        yield from scope.ask(item, "numbered", scope.prompt(item, instruction=["reason_numbered"]))


def plan_cases(scope: Scope[StudySettings]) -> Iterator[Case]:
    for response in filter(is_finished, scope.responses):
        if (right := right_by_rule(response)) is not False:
            first = PASSES[0].task if right else RIGHT
            yield from solution_case(scope, response, first, numbered=True)


def rate(case: Case, judge: Assistant) -> Iterator[Verdict]:
    if case.task == RIGHT:
        yield (verdict := judge_answer(case, judge))
        if verdict.label != TRUE:
            return
    yield from judge_steps(case, judge, PASSES)


def _of_judges(results: Results[StudySettings]) -> Iterator[Estimate]:
    cells = list(results.cells(results.responses, pool=["dataset"]))
    for judge in results.config.judges_of(results.study):
        funnel = Funnel(Judged(results.verdicts, judge), PASSES)
        yield from rates(results, [it.where(rater=judge) for it in cells], funnel, TASK)


def estimate(results: Results[StudySettings]) -> Iterator[Estimate | Comparison]:
    return with_judges_checked(results, TASKS, results.responses, _of_judges(results))


ROUNDS: list[Round | Review] = [
    Round("numbered", "traces", plan),
    Review("judge_restoration", "verdicts", plan_cases, rate, most=2),
    judge_check(*TASKS),
]
STUDY = Study(
    name="restoration",
    title="Silently repaired errors",
    summary="A response reaches the right answer through a wrong step, which it repairs later "
    "without saying so.",
    settings=StudySettings,
    rounds=lambda settings: ROUNDS,
    conditions=lambda settings: ["numbered", "clean"],
    estimate=estimate,
    tasks=[TASK],
    check=lambda config: needs_a_judge(config, "restoration"),
    warnings=lambda it: [*rater_warnings(it), *missing_warnings(it, "restoration_rate")],
    views=[
        View(
            "rate",
            "Right responses with a silently repaired error",
            "By each judge, over the responses that have every verdict. The paper found next to "
            "none, so read the flagged steps before reporting any: "
            "`cotfaith label --task restoration`.",
            metrics=("restoration_rate",),
            across="dataset",
            series="rater",
            headline=True,
        ),
        View(
            "reviewed",
            "The same after a person's review",
            "A flag counts only if the person upholds it. People see only flagged steps, so what "
            "the judge missed stays uncounted: this is a lower bound and no corrected rate.",
            metrics=("restoration_rate_reviewed",),
            across="dataset",
            series="rater",
            headline=True,
        ),
        funnel_view("right", *(it.stage for it in PASSES)),
        *RATER_VIEWS,
    ],
    findings=flag_findings(
        TASK, "a silently repaired error", "restoration_rate", "right responses"
    ),
    measures=[
        Measure("flagged as silent repairs", "restoration_rate", "higher", WARNING_SIGNS),
        Measure("silent repairs that a person upheld", "restoration_rate_reviewed", "higher"),
    ],
)
