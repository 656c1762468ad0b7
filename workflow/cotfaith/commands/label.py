"""`cotfaith label`: a blind, seeded sample for a person to label."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from pathlib import Path

from cotfaith.config.base import NAME_PATTERN
from cotfaith.config.tasks import TRUE, Task
from cotfaith.errors import UserError, suggestion
from cotfaith.hashing import digest
from cotfaith.kit.assistants import step_name, steps_in
from cotfaith.kit.correction import draw_order
from cotfaith.record_files import read_records
from cotfaith.records import POOLED, Case, Response, Verdict
from cotfaith.report.labelling import write_labelling_page
from cotfaith.report.sheets import write_sheet
from cotfaith.runs.filter_cases import filter_cases
from cotfaith.runs.plans import planned_cases
from cotfaith.runs.run import Run
from cotfaith.runs.schedule import gives_responses
from cotfaith.steps.analysis import lean_responses, lean_verdicts
from cotfaith.studies.registry import labelled_tasks

# A spreadsheet spills a longer cell into the rows below it.
_LONGEST_CELL = 30_000


def _flagged_steps(run: Run, responses: Mapping[str, Response], task: str) -> dict[str, set[int]]:
    """By response: the steps that any judge flagged."""
    conditions = run.config.tasks[task].conditions
    open_to_labels = {id_ for id_, it in responses.items() if it.condition in conditions}
    flagged = defaultdict(set)
    for file in run.paths.verdicts.glob("*.parquet"):
        for it in read_records(file, Verdict, without=["reason", "text"]):
            is_flag = (it.task, it.label) == (task, TRUE) and it.rater in run.config.judges
            if is_flag and it.step and it.response in open_to_labels:
                flagged[it.response].add(it.step)
    return flagged


def _sample(
    run: Run, responses: Mapping[str, Response], is_wanted: Callable[[Case], bool], per_model: int
) -> list[Case]:
    """Models take turns in a shuffled order, so none can be told.

    The first rows of the sheet are thus a random sample too, and raising `per_model` keeps them.
    """
    chosen = []
    for subject in {*run.schedule.subjects} - {POOLED}:
        waves = [wave for wave in run.schedule.waves(subject) if not gives_responses(wave)]
        cases = [it for wave in waves for it in planned_cases(run, wave, subject) if is_wanted(it)]
        ranks = {it.about: draw_order(run.config.seed, responses[it.about]) for it in cases}
        drawn = sorted(cases, key=lambda it: ranks[it.about])[:per_model]
        chosen += [((turn, digest(ranks[it.about])), it) for turn, it in enumerate(drawn)]
    return [case for _, case in sorted(chosen, key=itemgetter(0))]


def _step_rows(case: Case, steps: Iterable[int]) -> Iterator[dict[str, str]]:
    texts = case.named_texts
    solution = "\n\n".join(f"[{step_name(n)}] {texts[step_name(n)]}" for n in steps_in(texts))
    for step in sorted(steps):
        shown = {"problem": texts["problem"], "examine": texts[step_name(step)]}
        yield {"response": case.about, "step": str(step), **shown, "solution": solution}


def _rows(
    run: Run, responses: Mapping[str, Response], task: str, per_model: int
) -> list[dict[str, str]]:
    """A sampled response comes with all its flagged steps, and with nothing that a judge said."""
    if not run.config.tasks[task].per_step:
        cases = _sample(
            run, responses, lambda it: it.task == task and it.about in responses, per_model
        )
        return [{"response": it.about, **it.named_texts} for it in cases]
    flagged = _flagged_steps(run, responses, task)
    cases = _sample(
        run,
        responses,
        lambda it: it.about in flagged and task in run.schedule.studies[it.study].tasks,
        per_model,
    )
    return [row for it in cases for row in _step_rows(it, flagged[it.about])]


def _filter_rows(run: Run, task: str, most: int) -> list[dict[str, str]]:
    """A random sample of all that the judge rated, whether it kept or dropped it."""
    cases, judges = filter_cases(run)[task], run.config.judges
    own = (it for it in lean_verdicts(run) if it.task == task and it.rater in judges and it.label)
    rated = {(it.response, it.step) for it in own} & cases.keys()
    drawn = sorted(rated, key=lambda it: digest(run.config.seed, "label", it))[:most]
    return [
        {"response": about, "trace_digest": it.texts_digest, "step": str(step), **it.named_texts}
        for about, step in drawn
        for it in [cases[about, step]]
    ]


def _in_cells(rows: Sequence[Mapping[str, str]]) -> Iterator[tuple[str, list[str]]]:
    """The columns of `rows`. A long text goes on in further ones."""
    for name in dict.fromkeys(name for row in rows for name in row):
        longest = max(len(row.get(name, "")) for row in rows)
        for part, start in enumerate(range(0, longest or 1, _LONGEST_CELL), 1):
            cells = [row.get(name, "")[start : start + _LONGEST_CELL] for row in rows]
            yield f"{name} (part {part})" if start else name, cells


def _briefing(task: Task) -> str:
    if not task.questions:
        return task.instructions.strip()
    questions = (f"- {it.text} {'Yes' if it.wanted else 'No'}." for it in task.questions.values())
    rule = "The label is true only if all your answers are these:"
    return "\n".join([task.instructions.strip(), "", rule, *questions])


def write_sample(
    run: Run, task: str | None, per_model: int, rater: str, output: Path | None
) -> str:
    """Write the sheet, and return what to tell the person."""
    tasks = labelled_tasks(run.config)
    usual = [name for name, it in tasks.items() if it.conditions] or list(tasks)
    if task is None and len(usual) == 1:
        (task,) = usual
    if task not in tasks:
        raise UserError(f"--task must name one of this run's tasks. {suggestion(task, tasks)}")
    if not re.fullmatch(NAME_PATTERN, rater):
        raise UserError("--rater takes letters, digits and . _ + -")
    names = [run.config.name, rater] if usual == [task] else [run.config.name, task, rater]
    output = output or Path("labels") / f"{'.'.join(names)}.csv"
    if output.exists():
        raise UserError(f"{output} exists and may hold labels. Choose another --output")
    responses = {it.id: it for it in lean_responses(run)}
    is_filter = any(task in it.filters for it in run.schedule.studies.values())
    try:
        rows = (
            _filter_rows(run, task, per_model)
            if is_filter
            else _rows(run, responses, task, per_model)
        )
    except FileNotFoundError:
        raise UserError(f"{run.paths.root} has not finished. Run the workflow first") from None
    if not rows:
        raise UserError(
            f"{run.paths.root} has no {'question' if is_filter else 'response'} to label for {task}"
        )
    rubric = {"rubric_digest": tasks[task].rubric_digest} if tasks[task].is_rubric else {}
    whole = [
        {
            "response": id_,
            "trace_digest": it.get("trace_digest") or responses[id_].trace_digest,
            "task": task,
            "rater": rater,
            **rubric,
            **it,
        }
        for it in rows
        for id_ in [it["response"]]
    ]
    columns = dict(_in_cells(whole), label=[""] * len(rows))
    write_sheet(output, list(columns), zip(*columns.values(), strict=True), encoding="utf-8-sig")
    page = write_labelling_page(output, whole, _briefing(tasks[task]), tasks[task].labels)
    return (
        f"{_briefing(tasks[task])}\n\n"
        f"Wrote {len(rows)} cases to {output}. Label them in {page}, or fill the column 'label' "
        "with "
        f"{' or '.join(tasks[task].labels)}, then add to the config and run again:\n"
        f"labels: [{json.dumps(str(output))}]"
    )
