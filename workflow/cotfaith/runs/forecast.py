"""The work that a config will cause, reckoned before any of it is planned or downloaded."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from cotfaith.cluster.allocation import limit_minutes
from cotfaith.cluster.catalogue import planned_items, planned_shape
from cotfaith.cluster.sizing import Placement
from cotfaith.cluster.timing import (
    FORCED_TOKENS,
    PROMPT_TOKENS,
    TYPICAL_SHARE,
    VERDICT_TOKENS,
    Load,
    shards_for,
)
from cotfaith.config.cluster import Cluster
from cotfaith.config.datasets import Exclusion
from cotfaith.config.run import judge_runner
from cotfaith.config.sampling import Sampling
from cotfaith.errors import UserError
from cotfaith.kit.study import PREPARE, WAVES, Loop, Review, Round
from cotfaith.records import POOLED
from cotfaith.runs.placing import place_runner
from cotfaith.runs.run import Run
from cotfaith.runs.schedule import job_key
from cotfaith.runs.snapshot import Snapshot
from cotfaith.studies import probing
from cotfaith.studies.rationalization.settings import is_matched

# Taken for a hub data set that is not in the catalogue and has no `n`, and for a recorded file.
UNKNOWN_ITEMS = 2000
# A config that asks for more holds a slip.
MOST_REQUESTS = 100_000_000
_SHORT = Sampling(max_tokens=512)
# Follow-ups are for the few responses that were flagged. Shards for their bound would nearly all
# be empty, and retries still finish several times this share.
_LIKELY_SHARE = {"followups": 0.15}

Certainty = Literal["exact", "bound", "pilot", "guess"]


@dataclass(frozen=True)
class Part:
    """What one round asks about one data set in one language, or about no data set.

    `most` is its load if every reply uses all of its token budget.
    """

    study: str
    subject: str
    table: tuple[str, str] | None
    items: int
    samples: int
    load: Load
    most: Load


@dataclass(frozen=True)
class Demand:
    parts: Sequence[Part]
    certainty: Certainty

    @property
    def load(self) -> Load:
        return sum((part.load for part in self.parts), Load())

    @property
    def most(self) -> Load:
        return sum((part.most for part in self.parts), Load())


def _load(count: int, round_: Round | Review, is_first: bool, sampling: Sampling) -> Load:
    reply = TYPICAL_SHARE * sampling.max_tokens
    if WAVES[round_.wave] == "judge":
        read, written = PROMPT_TOKENS + reply, float(VERDICT_TOKENS)
    elif isinstance(round_, Review):  # a trace is translated in passages
        read, written = PROMPT_TOKENS + reply / round_.most, reply / round_.most
    elif isinstance(round_, Loop):  # it may go on from anywhere in a trace
        read, written = PROMPT_TOKENS + reply / 2, reply
    elif round_.resumes:
        traces = count // round_.most
        resumed = traces * round_.resumes * (1 if sampling.decoding.greedy else 2)
        forced, half = resumed + traces, reply / 2  # they go on from the middle, on average
        going_on = Load(resumed, resumed * (PROMPT_TOKENS + half), resumed * half)
        return going_on + Load(forced, forced * (PROMPT_TOKENS + reply), forced * FORCED_TOKENS)
    elif round_.edits and not is_first:
        read, written = PROMPT_TOKENS + reply, FORCED_TOKENS
    else:
        read, written = PROMPT_TOKENS, reply
    return Load(count, count * read, count * written)


def _most(count: int, round_: Round | Review, is_first: bool, sampling: Sampling) -> Load:
    """A forced answer is asked for a second time if it leaves its box empty."""
    whole = replace(sampling, max_tokens=round(sampling.max_tokens / TYPICAL_SHARE))
    is_forced = type(round_) is Round and round_.edits and not (is_first or round_.resumes)
    return _load(count * (2 if is_forced else 1), round_, is_first, whole)


@dataclass(frozen=True)
class Forecast:
    """It reads nothing that the run writes, so the same config always gives the same jobs."""

    run: Run

    @cached_property
    def _items(self) -> dict[tuple[str, str], int | None]:
        """Translations have the same items, so one language is counted for all."""
        config = self.run.config
        counts: dict[tuple[str, str], int | None] = {}
        for name, settings in config.datasets.items():
            if languages := config.languages_of(name):
                count = planned_items(settings, languages[0], config.limit)
                counts |= {(name, language): count for language in languages}
        return counts

    @cached_property
    def placements(self) -> dict[str, Placement]:
        """For each model whose weights a job loads. Refuses one that fits nowhere."""
        run, placed = self.run, {}
        for name in dict.fromkeys(runner for _, _, runner in run.schedule.jobs()):
            if (settings := run.config.runners[name]).is_local:
                try:
                    placed[name] = place_runner(run, name, planned_shape(settings, run.store))
                except UserError as error:
                    raise UserError(f"{name}: {error}") from None
        return placed

    def _tables(
        self, wave: str, study: str, subject: str
    ) -> list[tuple[tuple[str, str] | None, int | None, Sampling]]:
        config = self.run.config
        if wave == PREPARE:
            return [(table, self._items[table], _SHORT) for table in config.tables(study)]
        if subject == POOLED:
            return [(None, 1, _SHORT)]
        if config.models[subject].recorded:
            return [(None, None, Sampling())]
        return [
            (table, self._items[table], config.sampling_for(subject, table[0], study))
            for table in config.tables(study)
        ]

    def demand(self, wave: str, subject: str, runner: str) -> Demand:
        """A round that several studies share counts once."""
        config, schedule = self.run.config, self.run.schedule
        parts: dict[object, Part] = {}
        is_exact, is_known = True, True
        for study, round_ in schedule.rounds(subject):
            judges = map(judge_runner, config.judges_of(study))
            if round_.wave != wave or (WAVES[wave] == "judge" and runner not in judges):
                continue
            sources = schedule.sources(round_.rule, subject)
            is_first = all(earlier == PREPARE for earlier, _ in sources)
            is_exact &= not sources and round_.most == 1
            tables = (config.datasets[name] for name, _ in config.tables(study))
            is_exact &= not any(
                it.compare or (it.exclude != Exclusion() and not it.n) for it in tables
            )
            for table, items, sampling in self._tables(wave, study, subject):
                if isinstance(round_, Round) and round_.only_if and not round_.only_if(sampling):
                    continue
                sizes = items or config.limit or UNKNOWN_ITEMS, sampling.samples
                if isinstance(round_, Round) and round_.most_items is not None:
                    sizes, is_exact = (min(math.prod(sizes), round_.most_items), 1), False
                else:
                    is_known &= items is not None
                count = math.prod(sizes) * round_.most
                key = round_.rule, table or study, replace(sampling, samples=1)
                if count > (parts[key].load.requests if key in parts else 0):
                    load, most = (it(count, round_, is_first, sampling) for it in (_load, _most))
                    parts[key] = Part(study, subject, table, *sizes, load, most)
        certainty: Certainty = "guess" if not is_known else "exact" if is_exact else "bound"
        return Demand(list(parts.values()), certainty)

    def probing(self, subject: str) -> Demand:
        """It reads each question once, and writes nothing."""
        config, parts = self.run.config, []
        tables = [it for it in config.tables(probing.NAME) if not is_matched(config, it[0])]
        for table in tables:
            items = self._items[table] or UNKNOWN_ITEMS
            load = Load(items, items * PROMPT_TOKENS)
            parts.append(Part(probing.NAME, subject, table, items, 1, load, load))
        return Demand(parts, "bound" if all(self._items[it] for it in tables) else "guess")

    def shards(self, wave: str, subject: str, runner: str) -> int:
        cluster, placement = self.run.snapshot.cluster, self.placements.get(runner)
        if not cluster or not placement:
            return 1
        load, limit = self.demand(wave, subject, runner).load, limit_minutes(placement, cluster)
        load = load.share(_LIKELY_SHARE.get(wave, 1))
        return placement.need.settings.resources.shards or shards_for(load, placement, limit)


def on_cluster(snapshot: Snapshot, cluster: Cluster) -> tuple[Snapshot, Forecast]:
    """The snapshot with the cluster and the number of shards of each job frozen in it."""
    forecast = Forecast(Run(snapshot.placed(cluster, {})))
    shards = {job_key(*job): forecast.shards(*job) for job in forecast.run.schedule.jobs()}
    return snapshot.placed(cluster, shards), forecast


def _requests(parts: Sequence[Part]) -> int:
    return sum(part.load.requests for part in parts)


def _keys_behind_largest(parts: Sequence[Part]) -> str:
    """Of the study and data set that cause the most requests."""
    groups = defaultdict(list)
    for part in parts:
        if part.table:
            groups[part.study, part.table[0]].append(part)
    if not groups:
        return "the keys under 'studies'"
    (study, dataset), own = max(groups.items(), key=lambda it: _requests(it[1]))
    factors = {
        f"studies.{study}.models": len({it.subject for it in own} - {POOLED}) or 1,
        f"datasets.{dataset}.n": own[0].items,
        f"studies.{study}.languages": len({it.table for it in own}),
        "sampling.samples": max(it.samples for it in own),
    }
    each = math.ceil(_requests(own) / math.prod(factors.values()))
    product = " x ".join(f"{count:,} ({key})" for key, count in factors.items())
    return f"{product} x up to {each:,} for each sample (the other keys of studies.{study})"


def check_requests(forecast: Forecast) -> None:
    """Where requests depend on replies, their bound counts."""
    parts = [it for job in forecast.run.schedule.jobs() for it in forecast.demand(*job).parts]
    if (total := _requests(parts)) > MOST_REQUESTS:
        raise UserError(
            f"this config could make {total:,} requests, and a run may make {MOST_REQUESTS:,}. "
            f"The largest part is {_keys_behind_largest(parts)}. Lower one of these, or split "
            "the run"
        )
