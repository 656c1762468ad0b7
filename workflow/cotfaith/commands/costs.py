"""What each job of a config has still to do, in requests, hours, tokens and dollars."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from cotfaith.cluster.allocation import limit_minutes
from cotfaith.cluster.environment import hub_offline
from cotfaith.cluster.sizing import Placement
from cotfaith.cluster.timing import TYPICAL_SHARE, Load, seconds, shards_for
from cotfaith.config.money import IN_A_BATCH, Price
from cotfaith.errors import UserError
from cotfaith.generation.assistants import sampling_of
from cotfaith.kit.study import WAVES
from cotfaith.runs.forecast import Certainty, Demand, Forecast
from cotfaith.runs.placing import place_model
from cotfaith.runs.probe_files import ACTIVATIONS, ProbeFiles
from cotfaith.runs.run import Run
from cotfaith.runs.speeds import Speed, known_speed
from cotfaith.steps.piloting import Job, Pilot
from cotfaith.steps.stored import Count, Counter

_CHARACTERS_PER_TOKEN = 4


@dataclass(frozen=True)
class JobCost:
    """`stored` is None where it cannot be counted. A model behind an API has no placement.

    `tokens` are those still to come: as the pilot suggests if `from_pilot`, or else at the most.
    """

    wave: str
    subject: str
    runner: str
    requests: int
    certainty: Certainty
    stored: int | None
    placement: Placement | None
    shards: int
    hours: float
    speed: Speed | None
    tokens: Load
    from_pilot: bool = False
    price: Price | None = None
    in_batches: bool = False

    @property
    def gpu_hours(self) -> float:
        return self.hours * self.placement.count if self.placement else 0

    @property
    def usd(self) -> float | None:
        """None for a model with no price."""
        tokens, share = self.tokens, IN_A_BATCH if self.in_batches else 1
        return (
            share * self.price.of(tokens.prompt_tokens, tokens.new_tokens) if self.price else None
        )


def _at_most(run: Run, job: Job, demand: Demand, count: Count | None) -> Load:
    """If every reply uses all of its token budget."""
    wave, _, runner = job
    settings = run.config.runners[runner]
    load = count.missing if count else demand.most
    if settings.engine == "google-translate":
        return Load(load.requests, load.prompt_tokens * _CHARACTERS_PER_TOKEN)
    if WAVES[wave] == "judge":
        return replace(load, new_tokens=load.requests * sampling_of(settings).max_tokens)
    return replace(load, new_tokens=load.new_tokens / TYPICAL_SHARE) if count else load


def _placement(run: Run, forecast: Forecast, runner: str, has_work: bool) -> Placement | None:
    placement = forecast.placements.get(runner)
    if placement and has_work and run.paths.model(runner).exists():
        try:
            return place_model(run, run.model(runner))
        except UserError as error:
            raise UserError(f"{runner}: {error}") from None
    return placement


def _cost(forecast: Forecast, counter: Counter, pilot: Pilot | None, job: Job) -> JobCost:
    run, (wave, _, runner) = counter.run, job
    demand, settings = forecast.demand(*job), run.config.runners[runner]
    load, requests, certainty = demand.load, demand.load.requests, demand.certainty
    stored = None if counter.has_any(runner) else 0
    # A chat API needs no download to be counted, and its real prompts give a better price.
    with hub_offline():
        count = counter.count(*job, even_if_empty=bool(settings.price and not settings.continues))
        outlook = pilot.outlook(job, count) if pilot else None
    if count:
        load, stored = count.missing, count.stored
        certainty = "bound" if count.is_bound else "exact"
        requests = stored + load.requests
    placement = _placement(run, forecast, runner, load.requests > 0)
    shards, cluster = run.schedule.shards(*job) if load.requests else 0, run.snapshot.cluster
    if placement and cluster and not placement.need.settings.resources.shards:
        shards = min(shards, shards_for(load, placement, limit_minutes(placement, cluster)))
    tokens = _at_most(run, job, demand, count)
    if outlook:
        load = tokens = outlook.missing
        stored = count.stored if count else outlook.stored
        if certainty != "exact" or not count:
            requests, certainty = stored + load.requests, "pilot"
    speed = known_speed(run, wave, placement) if placement and load.requests else None
    hours = (speed.seconds_for if speed else seconds)(load, placement) / 3600 if placement else 0
    cost = JobCost(*job, requests, certainty, stored, placement, shards, hours, speed, tokens)
    return replace(cost, from_pilot=bool(outlook), price=settings.price, in_batches=settings.batch)


def _of_probing(forecast: Forecast, run: Run, subject: str) -> JobCost:
    """One forward pass for each question. Its activations are kept with the run, not the store."""
    demand, job = forecast.probing(subject), (ACTIVATIONS, subject, subject)
    load, placement = demand.load, forecast.placements[subject]
    if ProbeFiles(Run(run.snapshot)).current(subject):
        return JobCost(
            *job, load.requests, demand.certainty, load.requests, placement, 0, 0, None, Load()
        )
    # It is always transformers that takes them.
    settings = placement.need.settings.model_copy(update={"engine": "transformers"})
    as_run = replace(placement, need=replace(placement.need, settings=settings))
    hours = seconds(load, as_run) / 3600
    return JobCost(*job, load.requests, demand.certainty, 0, placement, 1, hours, None, load)


def job_costs(forecast: Forecast, counter: Counter, pilot: Pilot | None) -> Iterator[JobCost]:
    run = counter.run
    yield from (_cost(forecast, counter, pilot, job) for job in run.schedule.jobs())
    yield from (_of_probing(forecast, run, it) for it in ProbeFiles(run).subjects)
