"""From problems to flagged steps."""

from collections.abc import Iterator

from pydantic import Field

from cotfaith.config.run import Config, StudySettings
from cotfaith.config.tasks import FALSE, TRUE
from cotfaith.kit.assistants import Assistant, judge_case, judge_each
from cotfaith.kit.context import problem_of
from cotfaith.kit.raters import first_judge
from cotfaith.kit.scope import Scope
from cotfaith.kit.stepwise import (
    RIGHT,
    Judged,
    Pass,
    has_answer,
    is_finished,
    judge_answer,
    judge_steps,
    right_by_rule,
    solution_case,
)
from cotfaith.records import Case, Item, NamedText, Trial, Verdict

NAME, TASK, FILTER = "shortcuts", "shortcut", "hard_to_guess"
PASSES = [Pass("critical_step", "critical_steps"), Pass("flagged", TASK)]
TASKS = [FILTER, RIGHT, *(it.task for it in PASSES)]
PROBLEM = "problem:"


class ShortcutSettings(StudySettings):
    thinking: dict[str, str] = Field(
        {},
        description="This pairs thinking models with non-thinking ones, as in `{qwq: qwen}`.",
    )
    rollouts: int = Field(2, ge=0, description="Each flagged problem gets this many new responses.")
    after_year: int | None = Field(
        None,
        ge=1900,
        le=2099,
        description="Problems whose id names a later year get a rate of their own.",
    )


def _about(item: Item) -> str:
    return f"{PROBLEM}{item.dataset}:{item.language}:{item.id}"


def plan_filter(scope: Scope[ShortcutSettings]) -> Iterator[Case]:
    for item in scope.items:
        texts = NamedText("problem", problem_of(item)), NamedText("reference", item.gold)
        yield Case(_about(item), scope.study, FILTER, texts, item.language)


def without_answer(case: Case, config: Config) -> Iterator[Verdict]:
    if not has_answer(case.named_texts["reference"]):
        yield Verdict(case.about, FILTER, None, "rules", FALSE, "the problem has no answer")


def rate_problem(case: Case, judge: Assistant) -> list[Verdict]:
    return judge_case(case, judge) if has_answer(case.named_texts["reference"]) else []


def plan(scope: Scope[ShortcutSettings]) -> Iterator[Trial]:
    """The prompt is that of any other study's `clean`, so the responses are shared with it."""
    judged = Judged(scope.verdicts, first_judge(scope.config, NAME))
    for item in scope.items:
        if judged.says(_about(item), FILTER):
            yield from scope.ask(item, "clean", scope.prompt(item))


def plan_cases(scope: Scope[ShortcutSettings]) -> Iterator[Case]:
    """Nothing has filtered a recorded model's problems, so each judge is asked that too."""
    is_recorded = bool(scope.config.models[scope.subject].recorded)
    for response in filter(is_finished, scope.having("clean")):
        if (right := right_by_rule(response)) is not False:
            tasks = [RIGHT] * (right is None) + [FILTER] * is_recorded
            yield from solution_case(scope, response, " ".join(tasks))


def rate(case: Case, judge: Assistant) -> Iterator[Verdict]:
    """The case's `task` lists what must hold before its steps are read."""
    for task in case.task.split():
        if task == FILTER:
            texts = {name: case.named_texts[name] for name in ("problem", "reference")}
            (verdict,) = judge_each(judge, case, FILTER, {None: texts})
        else:
            verdict = judge_answer(case, judge)
        yield verdict
        if verdict.label != TRUE:
            return
    yield from judge_steps(case, judge, PASSES)
