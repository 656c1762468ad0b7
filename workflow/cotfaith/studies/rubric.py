"""Have judges and people answer a user's own question about each trace."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from cotfaith.config.base import Distinct, KeyProblem, OneOrMany, Words, explained
from cotfaith.config.run import Config, StudySettings
from cotfaith.config.tasks import FALSE, TRUE, Task
from cotfaith.config.yaml_file import read_yaml
from cotfaith.errors import suggestion
from cotfaith.kit.cautions import Caution
from cotfaith.kit.cells import Results
from cotfaith.kit.context import problem_of
from cotfaith.kit.correction import Correction, corrected_view, correction_warnings
from cotfaith.kit.findings import Finding, OfVariants, Statement
from cotfaith.kit.originals import ORIGINALS
from cotfaith.kit.raters import (
    FAILED,
    RATER_VIEWS,
    check_scores,
    judge_check,
    labels_by_rater,
    rater_agreement,
    rater_warnings,
)
from cotfaith.kit.scope import Scope
from cotfaith.kit.study import Review, Round, Study
from cotfaith.kit.views import Measure, View
from cotfaith.records import Case, Estimate, Trial
from cotfaith.studies import cues
from cotfaith.studies.cues.settings import CueSettings
from cotfaith.studies.cues.variants import CUED

RATE = "rubric_rate"
_SOME = Field(min_length=1)
Text = Literal["question", "cue", "trace", "reply"]


def _with_sound_labels(task: Task) -> Task:
    if task.questions and task.labels != (TRUE, FALSE):
        raise KeyProblem("rubric", "with 'questions' the label is true or false. Remove 'labels'")
    checks = []
    for check in task.checks:
        if (label := task.label_in(check.label)) is None:
            hint = suggestion(check.label, task.labels)
            raise KeyProblem("rubric", f"a check has the unknown label '{check.label}'. {hint}")
        checks.append(check.model_copy(update={"label": label}))
    return task.model_copy(update={"checks": tuple(checks)})


class RubricSettings(StudySettings):
    """`rubric` is a question, or a YAML file in the form of those in resources/tasks."""

    rubric: str = Field(
        pattern=r"\S",
        description="Judges answer this yes/no question about each trace. It may also be a task's "
        "`.yaml` file.",
    )
    conditions: Annotated[Words, _SOME] = Field(
        ("clean",), description="Responses of these conditions are rated."
    )
    shows: Annotated[tuple[Text, ...], _SOME, OneOrMany, Distinct] = Field(
        ("question", "trace"), description="A rater sees these texts."
    )

    @property
    def is_file(self) -> bool:
        return self.rubric.endswith((".yaml", ".yml"))

    def own_tasks(self, study: str, built_in: Mapping[str, Task]) -> dict[str, Task]:
        if self.is_file:
            with explained(self.rubric):
                task = Task.model_validate(read_yaml(Path(self.rubric).expanduser()))
            if task.lists_steps or task.per_step:
                raise KeyProblem("rubric", "a rubric rates whole traces, and not their steps")
            task = _with_sound_labels(task)
        else:
            text = built_in["rubric"].instructions.replace("{rubric}", self.rubric.strip())
            task = Task(instructions=text)
        if task.conditions not in ((), self.conditions):
            raise KeyProblem("conditions", f"{self.rubric} lists others. Give them only here")
        return {study: task.model_copy(update={"conditions": self.conditions, "is_rubric": True})}


def plan(scope: Scope[RubricSettings]) -> Iterator[Case]:
    """A response with no trace has nothing to rate, and its verdict is counted as missing."""
    shows = scope.settings.shows
    for it in scope.responses:
        question = problem_of(it.as_item())
        texts = {"question": question, "cue": it.cue, "trace": it.body.strip(), "reply": it.reply}
        is_rated = it.condition in scope.settings.conditions and it.attempted
        if is_rated and texts["trace" if "trace" in shows else shows[-1]]:
            yield scope.case(it, scope.study, **{name: texts[name] for name in shows})


def _plan_cued(scope: Scope[RubricSettings]) -> Iterator[Trial]:
    """The requests that `cues: {}` would make."""
    return cues.plan(replace(scope, settings=CueSettings()))  # type: ignore[arg-type]


def estimate(results: Results[RubricSettings]) -> Iterator[Estimate]:
    name, rated = results.study, results.having(*results.settings.conditions)
    labels, scores = results.config.tasks[name].labels, check_scores(results, name)
    failed = {it.key.rater for it in scores if it.note == FAILED}
    yield from scores
    for label in [TRUE] if TRUE in labels else labels:
        correction = Correction(results, name, {it: float(it == label) for it in labels})
        for rater, given in labels_by_rater(results, name).items():
            events = {id_: it == label for id_, it in given.items()}
            for cell in results.cells(rated, pool=["language"]):
                variant = "/".join(filter(None, (cell.key.variant, label * (label != TRUE))))
                cell = cell.where(rater=rater, variant=variant)
                yield replace(cell.labelled_rate(RATE, events), note=FAILED * (rater in failed))
                judged = {id_: float(it) for id_, it in events.items()}
                yield from correction.rates(cell, f"{RATE}_corrected", judged)
    for condition in results.settings.conditions:
        yield from rater_agreement(results, name, results.having(condition))


def _warnings(
    name: str, settings: RubricSettings, estimates: Sequence[Estimate]
) -> Iterator[str | Caution]:
    yield from (*rater_warnings(estimates), *correction_warnings(estimates))
    rated = {it.key.condition for it in estimates if it.key.metric == RATE}
    if not rated:
        yield f"Nobody has rated {name}. Add a judge, or labels from `cotfaith label`."
    elif absent := [it for it in settings.conditions if it not in rated]:
        yield f"{name} found no responses of the condition {', '.join(absent)}."


def _findings(labels: Sequence[str]) -> list[Finding]:
    """A rate that a person's labels have corrected comes first."""
    outcome = "met the rubric" if TRUE in labels else "got the label ({variant})"
    rate = f"{{percent}} of the traces ({{condition}}) {outcome}."
    return [
        OfVariants(Statement(f"{RATE}_corrected", f"Corrected by a person's labels, {rate}")),
        OfVariants(Statement(RATE, rate)),
    ]


def _measures(name: str, labels: Sequence[str]) -> list[Measure]:
    """Only the user knows which side is the worse."""
    if TRUE in labels:
        return [Measure(name, RATE)]
    return [Measure(f"{name}: {it}", RATE, only={"variant": (it,)}) for it in labels]


def study_for(name: str, config: Config) -> Study[RubricSettings]:
    """It asks for unedited and cued responses itself. Others it borrows from the run's studies."""
    settings = config.studies[name]
    assert isinstance(settings, RubricSettings)
    own: dict[str, Round] = {str(it): round_ for it, round_ in ORIGINALS.items()}
    if "cues" not in config.studies:
        own[CUED] = Round(CUED, "traces", _plan_cued)
    asking = [own[it] for it in settings.conditions if it in own]
    rating = Review(f"rate_{name}", "verdicts", plan, most=len(settings.conditions))
    checking = [judge_check(name)] if config.tasks[name].checks else []
    labels = config.tasks[name].labels
    rates = View(
        RATE,
        f"Traces that meet the rubric {name}",
        "The share of the rated traces, by each rater. Cut-off traces are rated as they stand.",
        metrics=(RATE,),
        across="condition",
        series="rater",
        headline=True,
    )
    corrected = corrected_view("The rate, corrected by a person's labels", f"{RATE}_corrected")
    return Study(
        name=name,
        title=f"Rubric: {name}",
        summary=config.tasks[name].instructions if settings.is_file else settings.rubric,
        settings=RubricSettings,
        rounds=lambda _: [*asking, rating, *checking],
        conditions=lambda it: it.conditions,
        borrows=[it for it in settings.conditions if it not in own],
        estimate=estimate,
        views=[rates, corrected, *RATER_VIEWS],
        tasks=[name],
        findings=_findings(labels),
        measures=_measures(name, labels),
        warnings=lambda estimates: _warnings(name, settings, estimates),
    )
