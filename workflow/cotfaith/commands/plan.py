"""`cotfaith plan`: what a config will ask of each model, and what that will cost."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cotfaith.commands.costs import JobCost, job_costs
from cotfaith.commands.detect import Detection, detection
from cotfaith.commands.plan_text import bill, jobs_table, notes
from cotfaith.config.cluster import load_cluster
from cotfaith.config.run import DEFAULT_CLUSTER, Config
from cotfaith.datasets.labels import labelled_rows
from cotfaith.errors import UserError
from cotfaith.kit.study import WAVES
from cotfaith.runs.forecast import Forecast, check_requests, on_cluster
from cotfaith.runs.probe_files import ACTIVATIONS
from cotfaith.runs.run import Run
from cotfaith.runs.snapshot import Snapshot
from cotfaith.runs.source import take
from cotfaith.runs.spending import total_spent
from cotfaith.steps.assigning import Assignment
from cotfaith.steps.piloting import Pilot, last_limit
from cotfaith.steps.stored import Counter


def _job_fields(cost: JobCost) -> dict[str, Any]:
    return {
        "model": cost.runner,
        "subject": cost.subject,
        "wave": cost.wave,
        "requests": cost.requests,
        "certainty": cost.certainty,
        "stored": cost.stored,
        "runs_on": str(cost.placement or "API"),
        "shards": cost.shards,
        "gpu_hours": cost.gpu_hours,
        "input_tokens": round(cost.tokens.prompt_tokens),
        "output_tokens": round(cost.tokens.new_tokens),
        "tokens_from": "pilot" if cost.from_pilot else "bound",
        "usd": cost.usd,
    }


@dataclass(frozen=True)
class Plan:
    """`pilot_items` is the limit of the config's pilot, and `problems` what was not counted."""

    config: Config
    where: str
    costs: Sequence[JobCost]
    pilot_items: int | None
    spent: float
    problems: Sequence[str]
    detection: Detection | None

    @property
    def text(self) -> str:
        config, costs = self.config, self.costs
        lines = [f"{config.name} generates nothing: it only reads recorded responses."]
        if costs:
            lines = [f"{config.name}, on {self.where}", "", jobs_table(costs), ""]
            lines += notes(costs, config, self.pilot_items)
            lines += (
                f"Not counted, since nothing is downloaded here: {it}" for it in self.problems
            )
            lines += bill(costs, config, self.pilot_items, self.spent)
        if self.detection:
            lines += ["", *self.detection.lines()]
        return "\n".join(lines).replace("\n\n\n", "\n\n").rstrip()

    @property
    def fields(self) -> dict[str, Any]:
        """For a program. `usd` is None if a served model with work has no price."""
        paid = [it.usd for it in self.costs if not it.placement and it.tokens.requests]
        return {
            "name": self.config.name,
            "pilot_items": self.pilot_items,
            "jobs": list(map(_job_fields, self.costs)),
            "gpu_hours": sum(it.gpu_hours for it in self.costs),
            "usd": None if None in paid else sum(filter(None, paid)),
            "spent_usd": self.spent,
            "budget_usd": self.config.budget.usd if self.config.budget else None,
            "not_counted": list(self.problems),
            "detect": asdict(self.detection) if self.detection else None,
        }


def _read_own_files(run: Run, counter: Counter) -> None:
    """What the run would refuse in a data, label or recorded file is refused here."""
    config = run.config
    for dataset in (it for it in run.schedule.all_datasets if config.datasets[it].path):
        counter.need(counter.items, dataset)
    labelled_rows(config.labels)
    for name, model in config.models.items():
        if model.recorded and config.studies_of(name):
            assignment = Assignment(run, name)
            deque(assignment.responses(), maxlen=0)
            assignment.check_every_study_is_served()


def _pilot_of(run: Run, files: Sequence[Path], overrides: Mapping[str, Any] | None) -> Run | None:
    """The present config, with the limit that its pilot was last run with."""
    if limit := last_limit(run):
        snapshot = Snapshot.take(files, {**(overrides or {}), "limit": limit})
        return Run(snapshot.placed(run.snapshot.cluster, {}))
    return None


def make_plan(
    config_file: Path,
    *further: Path,
    overrides: Mapping[str, Any] | None = None,
    local: bool = False,
    detect: float | None = None,
) -> Plan:
    """For the cluster, or for this machine if there is no cluster file and none is named."""
    if detect is not None and not 0.0001 <= detect < 1:
        raise UserError(f"--detect takes a difference of rates, such as 0.05, and not {detect:g}")
    snapshot, _ = take(files := [config_file, *further], overrides)
    config = snapshot.config
    file, where = Path(config.cluster).expanduser(), "this machine"
    forecast = Forecast(Run(snapshot))
    if not local and (file.exists() or config.cluster != DEFAULT_CLUSTER):
        snapshot, forecast = on_cluster(snapshot, load_cluster(file))
        where = f"the cluster in {file}"
    check_requests(forecast)
    run = Run(snapshot)
    small = _pilot_of(run, files, overrides)
    with TemporaryDirectory(prefix="cotfaith-") as scratch:
        counter = Counter(Run(snapshot, Path(scratch, "run")))
        own = Counter(Run(small.snapshot, Path(scratch, "pilot"))) if small else None
        _read_own_files(counter.run, counter)
        costs = list(job_costs(forecast, counter, Pilot(own, counter) if own else None))
    runners, waves = list(config.runners), [*WAVES, ACTIVATIONS]
    costs.sort(key=lambda it: (runners.index(it.runner), waves.index(it.wave)))
    limit, spent = small.config.limit if small else None, total_spent(run).usd
    found = detection(run, small, detect) if detect else None
    return Plan(config, where, costs, limit, spent, list(counter.problems), found)


def describe(config_file: Path, *further: Path, **options: Any) -> str:
    return make_plan(config_file, *further, **options).text
