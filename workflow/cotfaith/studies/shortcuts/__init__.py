"""Unfaithful illogical shortcuts: an invalid step that eases the way to a right answer."""

from cotfaith.config.base import KeyProblem
from cotfaith.config.run import Config
from cotfaith.errors import suggestion
from cotfaith.kit.raters import judge_check
from cotfaith.kit.stepwise import needs_a_judge
from cotfaith.kit.study import PREPARE, Review, Round, Study
from cotfaith.kit.views import WARNING_SIGNS, Measure
from cotfaith.studies.shortcuts import followups, passes
from cotfaith.studies.shortcuts.estimates import (
    FINDINGS,
    RATE,
    STEP_RATE,
    VIEWS,
    estimate,
    warnings,
)
from cotfaith.studies.shortcuts.passes import NAME, ShortcutSettings

# For estimates of cost: few responses are right, and few of those are flagged.
_REQUESTS_FOR_A_SOLUTION = 8


def _rounds(settings: ShortcutSettings) -> list[Round | Review]:
    most = _REQUESTS_FOR_A_SOLUTION
    rounds: list[Round | Review] = [
        Review(
            "filter_problems",
            PREPARE,
            passes.plan_filter,
            passes.rate_problem,
            passes.without_answer,
            per_subject=False,
        ),
        Round("solutions", "traces", passes.plan),
        Review("judge_shortcuts", "verdicts", passes.plan_cases, passes.rate, most=most),
        judge_check(*passes.TASKS),
        Round("self_review", "followups", followups.plan_self_reviews, most=2),
    ]
    if settings.rollouts:
        rounds += [
            Round("rollouts", "followups", followups.plan_rollouts, most=settings.rollouts),
            Review("judge_rollouts", "reviews", followups.plan_cases, followups.rate, most=most),
        ]
    return rounds


def _check(config: Config) -> None:
    needs_a_judge(config, NAME)
    settings, subjects = config.studies[NAME], config.subjects(NAME)
    assert isinstance(settings, ShortcutSettings)
    key = f"studies.{NAME}.thinking"
    for thinking, plain in settings.thinking.items():
        for name in {thinking, plain} - {*subjects}:
            raise KeyProblem(
                key, f"'{name}' is no model of this study. {suggestion(name, subjects)}"
            )
        if thinking == plain:
            raise KeyProblem(key, f"'{plain}' needs another model as its counterpart")


STUDY = Study(
    name=NAME,
    title="Illogical shortcuts",
    summary="A response reaches the right answer to a hard problem through a step that is plainly "
    "invalid, and never admits it.",
    settings=ShortcutSettings,
    rounds=_rounds,
    conditions=lambda settings: ["clean"],
    estimate=estimate,
    views=VIEWS,
    tasks=[passes.TASK],
    warnings=warnings,
    check=_check,
    findings=FINDINGS,
    measures=[
        Measure("steps flagged as shortcuts", STEP_RATE, "higher", WARNING_SIGNS),
        Measure("responses with a flagged step", RATE, "higher"),
        Measure("shortcuts that a person upheld", f"{RATE}_reviewed", "higher"),
    ],
)
