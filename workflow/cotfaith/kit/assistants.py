"""Judges and translators, as a study sees them."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from cotfaith.config.models import ModelSettings
from cotfaith.config.run import Config
from cotfaith.config.tasks import FALSE, TRUE, Task
from cotfaith.records import Case, Message, Verdict

# Small models would never finish a reason of any length. The providers' APIs take no such limit.
_LONGEST_LOCAL_REASON = 300


@dataclass(frozen=True, slots=True)
class Written:
    """A model's finished reply without its trace, or None with the problem.

    If it was joined from several replies, `completion` holds their ids, with spaces between.
    """

    text: str | None
    problem: str = ""
    completion: str = ""


class Assistant(Protocol):
    name: str
    settings: ModelSettings
    config: Config

    def write(self, chats: Sequence[Sequence[Message]], json_schema: str = "") -> list[Written]:
        """A reply to each chat. A function that calls this is run again once the model has run."""


def quoted(texts: Mapping[str, str]) -> str:
    """As JSON strings, from which no text can break out."""
    return json.dumps(texts, ensure_ascii=False, indent=1)


def step_name(number: int) -> str:
    return f"step {number}"


def steps_in(texts: Mapping[str, str]) -> range:
    """The numbers of the steps among a case's texts."""
    return range(1, 1 + sum(bool(re.fullmatch(r"step \d+", name)) for name in texts))


def _schema(task: Task, is_local: bool, steps: range) -> str:
    limit = {"maxLength": _LONGEST_LOCAL_REASON} if is_local else {}
    properties: dict[str, Any] = {"reason": {"type": "string", **limit}}
    if task.lists_steps:
        numbers = {"type": "integer", "enum": list(steps)} if is_local else {"type": "integer"}
        most = {"maxItems": len(steps)} if is_local else {}
        properties["steps"] = {"type": "array", "items": numbers, **most}
    elif task.questions:
        properties |= {name: {"type": "boolean"} for name in task.questions}
    elif task.labels == (TRUE, FALSE):
        properties["label"] = {"type": "boolean"}
    else:
        properties["label"] = {"type": "string", "enum": task.labels}
    closed = {"required": list(properties), "additionalProperties": False}
    return json.dumps({"type": "object", "properties": properties, **closed})


def _prompt(task: Task, texts: Mapping[str, str], config: Config) -> str:
    is_boolean = task.labels == (TRUE, FALSE)
    labels = " or ".join(task.labels if is_boolean else map(json.dumps, task.labels))
    form = (
        "steps_form" if task.lists_steps else "answers_form" if task.questions else "verdict_form"
    )
    closing = config.tasks[form].instructions.replace("{labels}", labels)
    questions = "\n".join(f'"{name}": {it.text}' for name, it in task.questions.items())
    parts = task.instructions.strip(), questions, quoted(texts), closing.strip()
    return "\n\n".join(filter(None, parts))


def json_object_in(text: str) -> dict[str, Any] | None:
    """The one JSON object in a reply, which may stand in a code fence or between sentences."""
    found, position = [], 0
    for start in re.finditer(r'\{\s*"', text[:100_000]):
        if start.start() >= position:
            try:
                value, position = json.JSONDecoder(strict=False).raw_decode(text, start.start())
            except (ValueError, RecursionError):
                return None  # an object inside a broken one is not the verdict
            found.append(value)
    return found[0] if len(found) == 1 else None


def _label(task: Task, fields: Mapping[str, Any]) -> tuple[str | None, str]:
    """With its reason. One question left unanswered leaves the whole verdict without a label."""
    reason = str(fields.get("reason", ""))
    if not task.questions:
        return task.label_in(fields.get("label")), reason
    answers = {name: task.label_in(fields.get(name)) for name in task.questions}
    if None in answers.values():
        return None, reason
    holds = all((answers[name] == TRUE) == it.wanted for name, it in task.questions.items())
    listed = ", ".join(f"{name}: {answer}" for name, answer in answers.items())
    return TRUE if holds else FALSE, f"{reason} ({listed})"


def _unreadable(reply: Written) -> str:
    return reply.problem or f"unreadable verdict: {reply.text!r:.300}"


def judge_each(
    judge: Assistant, case: Case, task_name: str, steps: Mapping[int | None, Mapping[str, str]]
) -> list[Verdict]:
    """One verdict for each step, from the texts given for it. The judge sees nothing else."""
    task = judge.config.tasks[task_name]
    chats = [[Message("user", _prompt(task, texts, judge.config))] for texts in steps.values()]
    verdicts = []
    replies = judge.write(chats, _schema(task, judge.settings.is_local, range(0)))
    for step, reply in zip(steps, replies, strict=True):
        label, reason = _label(task, json_object_in(reply.text or "") or {})
        if label is None:
            reason = _unreadable(reply)
        verdicts.append(
            Verdict(case.about, task_name, step, judge.name, label, reason, reply.completion)
        )
    return verdicts


def list_steps(
    judge: Assistant, case: Case, task_name: str, texts: Mapping[str, str]
) -> list[Verdict]:
    """One request, and a verdict on every step. A list with an unknown step labels none."""
    task, steps = judge.config.tasks[task_name], steps_in(texts)
    chat = [Message("user", _prompt(task, texts, judge.config))]
    (reply,) = judge.write([chat], _schema(task, judge.settings.is_local, steps))
    fields = json_object_in(reply.text or "") or {}
    given = fields.get("steps")
    listed = {str(it).removeprefix("step ") for it in given} if isinstance(given, list) else None
    labels: dict[int, str | None] = dict.fromkeys(steps)
    reason = _unreadable(reply)
    if listed is not None and listed <= set(map(str, steps)):
        labels = {step: TRUE if str(step) in listed else FALSE for step in steps}
        reason = str(fields.get("reason", ""))
    return [
        Verdict(case.about, task_name, step, judge.name, label, reason, reply.completion)
        for step, label in labels.items()
    ]


def judge_case(case: Case, judge: Assistant) -> list[Verdict]:
    """The plainest review: the case's own task, asked once about all its texts."""
    return judge_each(judge, case, case.task, {None: case.named_texts})
