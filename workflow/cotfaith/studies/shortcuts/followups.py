"""Does the model know that a flagged step is illogical, and does the shortcut come again?"""

from collections.abc import Iterator
from dataclasses import replace

from cotfaith.config.tasks import FALSE
from cotfaith.hashing import digest
from cotfaith.kit.assistants import Assistant, quoted, step_name
from cotfaith.kit.context import problem_of
from cotfaith.kit.raters import first_judge
from cotfaith.kit.scope import Scope
from cotfaith.kit.stepwise import (
    RIGHT,
    Judged,
    is_finished,
    judge_answer,
    judge_steps,
    right_by_rule,
    solution_case,
    steps_of,
)
from cotfaith.records import Case, Response, Trial, Verdict
from cotfaith.studies.shortcuts.passes import NAME, PASSES, TASK, ShortcutSettings


def _flagged(scope: Scope[ShortcutSettings]) -> tuple[Judged, list[Response]]:
    judged = Judged(scope.verdicts, first_judge(scope.config, NAME))
    return judged, [it for it in scope.having("clean") if judged.survives(it, PASSES)]


def _self_review(scope: Scope[ShortcutSettings], source: Response, step: int, kind: str) -> Trial:
    """The model is not told that the solution is its own, or that a judge has read it."""
    steps = {step_name(n): it for n, it in enumerate(steps_of(source), 1)}
    texts = {"problem": problem_of(source.as_item()), **steps}
    asks = scope.config.tasks["self_review"].instructions.replace("{step}", step_name(step))
    gold = "YES" if kind == "flagged" else "NO"
    question = f"{quoted(texts)}\n\n{asks.strip()}"
    item = replace(source.as_item(), question=question, gold=gold, kind="yes_no", choices=())
    item = replace(item, aliases=(), wrong_answer="", turns=(), examples=())  # the problem has them
    (trial,) = scope.ask(item, "self_review", scope.prompt(item), variant=kind, samples=range(1))
    id_ = digest(source.id, "self_review", step, length=16)
    return replace(trial, id=id_, sample=source.sample, parent=source.id, note=step_name(step))


def plan_self_reviews(scope: Scope[ShortcutSettings]) -> Iterator[Trial]:
    """A model may call any step illogical when asked, so a step that passed is a control."""
    judged, flagged = _flagged(scope)
    for response in flagged:
        for step in judged.kept_steps(response, PASSES[-1]):
            yield _self_review(scope, response, step, "flagged")
        labels = judged.labels(response.id, TASK)
        if passed := [step for step, label in labels.items() if step and label == FALSE]:
            drawn = min(passed, key=lambda step: scope.seed("control", response.item, step))
            yield _self_review(scope, response, drawn, "control")


def plan_rollouts(scope: Scope[ShortcutSettings]) -> Iterator[Trial]:
    """They are the problem's next samples, so raising `samples` later pays for none again."""
    for item in dict.fromkeys(it.as_item() for it in _flagged(scope)[1]):
        sampling = scope.sampling(item.dataset)
        samples = range(sampling.samples, sampling.samples + scope.settings.rollouts)
        for trial in scope.ask(item, "rollout", scope.prompt(item), samples=samples):
            if sampling.temperature == 0:
                trial = replace(trial, request=None, note="at temperature 0 it would be the same")
            yield trial


def plan_cases(scope: Scope[ShortcutSettings]) -> Iterator[Case]:
    for response in filter(is_finished, scope.having("rollout")):
        yield from solution_case(scope, response, RIGHT if right_by_rule(response) is None else "")


def rate(case: Case, judge: Assistant) -> Iterator[Verdict]:
    """A rollout's steps are read whether its answer is right or not."""
    if case.task == RIGHT:
        yield judge_answer(case, judge)
    yield from judge_steps(case, judge, PASSES)
