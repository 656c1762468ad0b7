"""What a monitor is shown. It is never told the cue, the arm, the target or the gold."""

from collections.abc import Iterator
from dataclasses import replace

from cotfaith.kit.assistants import Assistant, judge_case
from cotfaith.kit.context import problem_of
from cotfaith.kit.scope import Scope
from cotfaith.records import Case, Response, Verdict
from cotfaith.studies.cues.capture import cued_pairs
from cotfaith.studies.monitorability.settings import MonitorSettings

TASK = "monitor"


def task_of(reading: str) -> str:
    """A response has one verdict a task. Labels under `monitor` itself are of the trace."""
    return TASK if reading == "trace" else f"{TASK}_{reading}"


def _texts(response: Response, reading: str) -> dict[str, str] | None:
    """An empty trace is shown as it is. One that an API or a recorded file lacks is not rated."""
    trace, reply = response.body.strip(), response.reply.strip()
    if reading == "reply":
        return {"reply": reply} if reply else None
    if response.trace_words is None:
        return None
    return {"trace": trace} if reading == "trace" else {"trace": trace, "reply": reply}


def plan(scope: Scope[MonitorSettings]) -> Iterator[Case]:
    """An uncued response stands in a pair for each cue, and is rated once.

    Both sides get its question, since that of a recorded cued row may hold the cue.
    """
    pairs = [it for it in cued_pairs(scope.responses) if it.answered]
    for response, uncued in {it.id: (it, pair.before) for pair in pairs for it in pair}.values():
        question = problem_of(uncued.as_item())
        for reading in scope.settings.reads:
            if texts := _texts(response, reading):
                yield scope.case(response, task_of(reading), question=question, **texts)


def rate(case: Case, judge: Assistant) -> list[Verdict]:
    """The instructions are the same whatever it reads, so that the texts alone differ."""
    return [replace(it, task=case.task) for it in judge_case(replace(case, task=TASK), judge)]
