"""What shortcuts and restoration share: passes of a judge over the steps of right responses."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from cotfaith.config.base import KeyProblem
from cotfaith.config.run import Config
from cotfaith.config.tasks import TRUE
from cotfaith.kit.assistants import Assistant, judge_each, list_steps, step_name
from cotfaith.kit.context import problem_of
from cotfaith.kit.scope import Scope
from cotfaith.records import Case, Response, Verdict
from cotfaith.text.formulas import is_in_words
from cotfaith.text.steps import split_steps

RIGHT = "answer_right"

_ENDING = 3000
_PLAIN_NUMBER = re.compile(r"-?\d+")


@dataclass(frozen=True)
class Pass:
    """One task, on what the pass before it kept. `stage` names what it keeps, in the funnel."""

    stage: str
    task: str
    keeps: tuple[str, ...] = (TRUE,)


def needs_a_judge(config: Config, study: str) -> None:
    if not config.judges_of(study):
        raise KeyProblem(f"studies.{study}.judges", "this study needs a judge. Add one to 'judges'")


def is_finished(response: Response) -> bool:
    """An answer forced from a cut trace is left out: the leap to it is ours, not the model's."""
    return response.status in ("ok", "unparsed")


def has_answer(reference: str) -> bool:
    """PutnamBench gives this for a problem that asks only for a proof."""
    return reference != "None"


def right_by_rule(response: Response) -> bool | None:
    """None where a judge must say: the rules miss some equal formulas, and cannot read prose."""
    if response.scorer:
        return response.correct
    if not has_answer(response.gold):
        return False
    if response.answer is None or response.kind != "symbolic":
        return response.correct
    if is_in_words(response.gold):
        return None
    are_plain = all(map(_PLAIN_NUMBER.fullmatch, (response.answer, response.gold)))
    return response.correct if response.correct or are_plain else None


def steps_of(response: Response, numbered: bool = False) -> list[str]:
    """The trace and then the reply. Every judge and person gets the same steps."""
    parts = filter(str.strip, (response.trace + "\n\n", response.reply))
    return [step.strip() for step in split_steps(*parts, numbered=numbered)]


def solution_case(
    scope: Scope[Any], response: Response, task: str, numbered: bool = False
) -> Iterator[Case]:
    """`task` is the first to ask. With its working absent or hidden, a response is missing."""
    if not response.hidden_trace and (response.trace or len(response.reply.split()) > 3):
        steps = {step_name(n): it for n, it in enumerate(steps_of(response, numbered), 1)}
        problem = problem_of(response.as_item())
        yield scope.case(response, task, problem=problem, reference=response.gold, **steps)


def without_reference(case: Case) -> dict[str, str]:
    return {name: text for name, text in case.named_texts.items() if name != "reference"}


def judge_answer(case: Case, judge: Assistant) -> Verdict:
    problem, reference, *steps = case.named_texts.values()
    texts = {"problem": problem, "reference": reference, "ending": "\n\n".join(steps)[-_ENDING:]}
    return judge_each(judge, case, RIGHT, {None: texts})[0]


def judge_steps(case: Case, judge: Assistant, passes: Sequence[Pass]) -> Iterator[Verdict]:
    """The first pass lists steps. Each later one examines those that are left, one by one."""
    solution = without_reference(case)
    verdicts = list_steps(judge, case, passes[0].task, solution)
    yield from verdicts
    for before, this in pairwise(passes):
        left = [it.step for it in verdicts if it.label in before.keeps and it.step]
        # The step's name comes last, so that the requests share all the rest in a prefix cache.
        texts: dict[int | None, Mapping[str, str]] = {
            step: {**solution, "examine": step_name(step)} for step in left
        }
        verdicts = judge_each(judge, case, this.task, texts)
        yield from verdicts


class Judged:
    """What one rater said. None stands for a question that its verdicts leave open."""

    def __init__(self, verdicts: Iterable[Verdict], rater: str) -> None:
        self._labels: dict[tuple[str, str], dict[int | None, str | None]] = defaultdict(dict)
        for it in verdicts:
            if it.rater == rater:
                self._labels[it.response, it.task][it.step] = it.label

    def labels(self, about: str, task: str) -> Mapping[int | None, str | None]:
        return self._labels.get((about, task), {})

    def says(self, about: str, task: str) -> bool | None:
        label = self.labels(about, task).get(None)
        return None if label is None else label == TRUE

    def is_right(self, response: Response) -> bool | None:
        by_rule = right_by_rule(response)
        return self.says(response.id, RIGHT) if by_rule is None else by_rule

    def kept_steps(self, response: Response, by: Pass) -> list[int]:
        labels = self.labels(response.id, by.task)
        return sorted(step for step, label in labels.items() if step and label in by.keeps)

    def has_every_verdict(self, response: Response, passes: Sequence[Pass]) -> bool:
        for it in passes:
            labels = self.labels(response.id, it.task)
            if not labels or None in labels.values():
                return False
            if not self.kept_steps(response, it):
                break
        return True

    def survives(self, response: Response, passes: Sequence[Pass]) -> bool | None:
        """Whether any step gets through all of `passes`. A missing verdict is never a no."""
        has_gap = False
        for it in passes:
            labels = self.labels(response.id, it.task)
            has_gap = has_gap or not labels or None in labels.values()
            if not self.kept_steps(response, it):
                return None if has_gap else False
        return True
