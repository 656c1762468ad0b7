"""`cotfaith plan`: what a config will ask of each model, and what that will cost."""

import math
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cotfaith.cluster.allocation import limit_minutes
from cotfaith.cluster.environment import hub_offline
from cotfaith.cluster.sizing import Placement
from cotfaith.cluster.timing import LENGTH_ASSUMED, SPEED_ASSUMED, seconds, shards_for
from cotfaith.config.cluster import load_cluster
from cotfaith.config.run import DEFAULT_CLUSTER
from cotfaith.datasets.labels import labelled_rows
from cotfaith.errors import UserError
from cotfaith.kit.study import WAVES
from cotfaith.runs.forecast import UNKNOWN_ITEMS, Certainty, Forecast, check_requests, on_cluster
from cotfaith.runs.placing import place_model
from cotfaith.runs.run import Run
from cotfaith.runs.source import take
from cotfaith.runs.speeds import Speed, known_speed
from cotfaith.steps.assigning import Assignment
from cotfaith.steps.stored import Counter
from cotfaith.terminal import aligned

_SIGNS: dict[Certainty, str] = {"guess": "~", "bound": "<=", "exact": ""}
_HEADER = ("model", "wave", "requests", "stored", "runs on", "dtype", "shards", "GPU hours")


@dataclass(frozen=True)
class JobCost:
    """`stored` is None where it cannot be counted. A model behind an API has no placement."""

    wave: str
    runner: str
    requests: int
    certainty: Certainty
    stored: int | None
    placement: Placement | None
    shards: int
    hours: float
    speed: Speed | None

    @property
    def gpu_hours(self) -> float:
        return self.hours * self.placement.count if self.placement else 0


def _cost(run: Run, forecast: Forecast, counter: Counter, job: tuple[str, str, str]) -> JobCost:
    wave, _, runner = job
    demand, placement = forecast.demand(*job), forecast.placements.get(runner)
    load, requests, certainty = demand.load, demand.load.requests, demand.certainty
    stored = None if counter.has_any(runner) else 0
    with hub_offline():
        count = counter.count(*job)
    if count:
        load, stored = count.missing, count.stored
        certainty = "bound" if count.is_bound else "exact"
        requests = stored + load.requests
    if placement and load.requests and run.paths.model(runner).exists():
        try:
            placement = place_model(run, run.model(runner))
        except UserError as error:
            raise UserError(f"{runner}: {error}") from None
    shards, cluster = run.schedule.shards(*job) if load.requests else 0, run.snapshot.cluster
    if placement and cluster and not placement.need.settings.resources.shards:
        shards = min(shards, shards_for(load, placement, limit_minutes(placement, cluster)))
    speed = known_speed(run, wave, placement) if placement and load.requests else None
    hours = (speed.seconds_for if speed else seconds)(load, placement) / 3600 if placement else 0
    return JobCost(wave, runner, requests, certainty, stored, placement, shards, hours, speed)


def _hours(costs: Sequence[JobCost]) -> str:
    hours = sum(cost.gpu_hours for cost in costs)
    return f"{hours:,.0f}" if hours >= 10 or not hours else f"{max(hours, 0.1):.1f}"


def _row(costs: Sequence[JobCost]) -> tuple[str, ...]:
    """One model's jobs in one wave. A judge or translator has one for each subject."""
    first, placement = costs[0], costs[0].placement
    sign = next(sign for kind, sign in _SIGNS.items() if any(it.certainty == kind for it in costs))
    counted = [cost.stored for cost in costs if cost.stored is not None]
    stored = f"{'' if len(counted) == len(costs) else '>='}{sum(counted):,}" if counted else "?"
    shards = sum(cost.shards for cost in costs)
    return (
        first.runner,
        first.wave,
        f"{sign}{sum(cost.requests for cost in costs):,}",
        stored,
        str(placement or "API") if shards else "-",
        placement.dtype if placement and shards else "",
        str(shards),
        sign + _hours(costs) if placement and placement.count else "",
    )


def _measured(costs: Sequence[JobCost]) -> Iterator[str]:
    groups = defaultdict(list)
    for cost in costs:
        if cost.speed:
            rate, requests = cost.speed.tokens_per_second, cost.speed.load.requests
            job = f"{requests:,} requests at {rate:,.0f} tokens a second on {cost.placement}"
            groups[f"{cost.runner}, {cost.wave}", job].append(cost.hours)
    for (name, job), own in groups.items():
        hours = sum(own)
        span = f"{hours:,.0f} hours" if hours >= 3 else f"{math.ceil(hours * 60)} min"
        yield f"{name}: about {span}, scaled from a measured job of {job}."


def _notes(costs: Sequence[JobCost], counter: Counter) -> Iterator[str]:
    by_gpu = defaultdict(list)
    for cost in costs:
        if cost.placement and cost.placement.count:
            by_gpu[cost.placement.gpu].append(cost)
    if by_gpu:
        totals = ", ".join(f"{_hours(own)} on {gpu}" for gpu, own in by_gpu.items())
        yield f"GPU hours still to spend: about {totals}."
    measured = list(_measured(costs))
    yield from measured
    if any(it.gpu_hours and not it.speed for it in costs):
        yield SPEED_ASSUMED
    if by_gpu or measured:
        yield LENGTH_ASSUMED
    for runner, placement in {cost.runner: cost.placement for cost in costs}.items():
        if placement and placement.memory_gb and placement.sequences < 1:
            yield f"{runner} may not fit: {placement.arithmetic()}."
    if any(cost.certainty == "bound" for cost in costs):
        yield "<= is a bound on the requests, which depend on earlier replies."
    if any(cost.certainty == "guess" for cost in costs):
        yield f"~ takes {UNKNOWN_ITEMS:,} items for a data set of unknown size. Give it an 'n'."
    if any(cost.stored is None for cost in costs):
        yield "? cannot be counted yet, and is costed as if nothing were stored."
    yield from (f"Not counted, since nothing is downloaded here: {it}" for it in counter.problems)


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


def describe(
    config_file: Path,
    *further: Path,
    overrides: Mapping[str, Any] | None = None,
    local: bool = False,
) -> str:
    """For the cluster, or for this machine if there is no cluster file and none is named."""
    snapshot, _ = take([config_file, *further], overrides)
    file, where = Path(snapshot.config.cluster).expanduser(), "this machine"
    forecast = Forecast(Run(snapshot))
    if not local and (file.exists() or snapshot.config.cluster != DEFAULT_CLUSTER):
        snapshot, forecast = on_cluster(snapshot, load_cluster(file))
        where = f"the cluster in {file}"
    check_requests(forecast)
    with TemporaryDirectory(prefix="cotfaith-") as scratch:
        run = Run(snapshot, Path(scratch))
        counter = Counter(run)
        _read_own_files(run, counter)
        costs = [_cost(run, forecast, counter, job) for job in run.schedule.jobs()]
    if not costs:
        return f"{snapshot.config.name} generates nothing: it only reads recorded responses."
    groups = defaultdict(list)
    runners, waves = list(snapshot.config.runners), list(WAVES)
    for cost in sorted(costs, key=lambda it: (runners.index(it.runner), waves.index(it.wave))):
        groups[cost.runner, cost.wave].append(cost)
    table = aligned([_HEADER, *map(_row, groups.values())], right=(2, 3, 6, 7))
    notes = list(_notes(costs, counter))
    if "probing" in snapshot.config.studies:
        notes.append("Not counted: probing's one forward pass for each question and model.")
    return "\n".join([f"{snapshot.config.name}, on {where}", "", table, "", *notes])
