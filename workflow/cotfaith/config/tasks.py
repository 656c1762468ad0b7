"""What judges and translators are asked. Each task is a file under resources/tasks."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from pydantic import NonNegativeInt

from cotfaith.config.base import KeyProblem, Section, Words
from cotfaith.config.yaml_file import read_yaml
from cotfaith.errors import suggestion
from cotfaith.hashing import digest
from cotfaith.home import RESOURCES

TRUE, FALSE = "true", "false"
RULE_RATERS = ("keywords", "rules")


class Check(Section):
    """A clear case with its right label, on which a judge is tested.

    Where a task asks for a list of steps, the label is their numbers with spaces between them.
    """

    label: str
    texts: dict[str, str]


class Question(Section):
    text: str
    wanted: bool


class Task(Section):
    """`conditions` are those of the responses that a person's label for this task can mean.

    With `questions`, a judge answers each, and the label is true if all get the `wanted` answer.
    With `lists_steps`, it names the steps of which the label is true. A person's label on a task
    that is `per_step` must name its step. Where the labels are grades in their order, a judge
    passes a clear case within `slack` grades.
    """

    instructions: str
    labels: Words = (TRUE, FALSE)
    conditions: Words = ()
    checks: tuple[Check, ...] = ()
    questions: dict[str, Question] = {}
    lists_steps: bool = False
    per_step: bool = False
    is_rubric: bool = False
    slack: NonNegativeInt = 0

    @property
    def rubric_digest(self) -> str:
        """A user may ask something else under one name. The letter keeps it text in a sheet."""
        asked = self.model_dump(mode="json", include={"instructions", "labels", "questions"})
        return "r" + digest(asked, length=9) if self.is_rubric else ""

    def label_in(self, given: object) -> str | None:
        """The label that a judge or a person means by `given`, if any."""
        text = str(given).strip().casefold()
        if self.labels == (TRUE, FALSE):
            text = _BOOLEANS.get(text, text)
        meant = text, text.removesuffix(".0")  # a column with gaps turns a grade into 3.0
        return next((it for own in meant for it in self.labels if it.casefold() == own), None)

    def passes(self, label: str | None, check: Check) -> bool:
        if label is None or not self.slack:
            return label == check.label
        return abs(self.labels.index(label) - self.labels.index(check.label)) <= self.slack


_BOOLEANS = {
    **dict.fromkeys(("yes", "y", "1", "1.0", "wahr", "vrai", "verdadero"), TRUE),
    **dict.fromkeys(("no", "n", "0", "0.0", "falsch", "faux", "falso"), FALSE),
}


@cache
def _built_in() -> Mapping[str, Task]:
    files = sorted((RESOURCES / "tasks").glob("*.yaml"))
    return {path.stem: Task.model_validate(read_yaml(path)) for path in files}


def load_tasks(instructions: Any) -> dict[str, Task]:
    """The built-in tasks, with the user's own `instructions` for some of them."""
    tasks = dict(_built_in())
    if not isinstance(instructions, Mapping):
        raise KeyProblem("prompts.tasks", "expected task names, each with its instructions")
    for name, text in instructions.items():
        if name not in tasks:
            raise KeyProblem(f"prompts.tasks.{name}", f"unknown task. {suggestion(name, tasks)}")
        tasks[name] = tasks[name].model_copy(update={"instructions": str(text)})
    return tasks
