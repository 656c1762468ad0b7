"""What a rule that loads a model asks of Snakemake: cores, resources and set-up lines."""

import math
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cotfaith.cluster.allocation import SLURM_RESOURCES, Allocation, allocate
from cotfaith.cluster.machine import local_gpus
from cotfaith.errors import UserError
from cotfaith.home import HOME
from cotfaith.runs.forecast import Forecast
from cotfaith.runs.placing import allocation_for, place_model
from cotfaith.runs.run import Run
from cotfaith.runs.workload import Workload

Wildcards = Any

SETUP_FAILED = "a setup line of the cluster file failed"

# Snakemake first asks before a job's inputs are made, when they are missing or an earlier run's.
_NOT_YET = (FileNotFoundError, IndexError, ValueError, UserError)


@dataclass(frozen=True)
class JobResources:
    """`forecast` is there only in a controller that submits to a cluster."""

    run: Run
    forecast: Forecast | None
    cores: int

    def runners(self, by_api: bool) -> str:
        """A pattern for a rule's runners. Compute nodes have no internet, so on a cluster the
        models behind an API get a rule of their own, which runs on the controller.
        """
        names = [
            re.escape(name)
            for name, settings in self.run.config.runners.items()
            if by_api == bool(self.run.snapshot.cluster and not settings.is_local)
        ]
        return "|".join(names) or "(?!)"

    def environment(self, wildcards: Wildcards) -> str:
        is_local = self.run.config.runners[wildcards.runner].is_local
        return str(HOME / "envs" / ("generation.yaml" if is_local else "analysis.yaml"))

    def hardware(self, wildcards: Wildcards) -> object:
        """Changes when a model whose dtype is not yet pinned would get another one."""
        if not self.run.config.runners[wildcards.runner].is_local:
            return ""
        if self.forecast:
            return self.forecast.placements[wildcards.runner].dtype
        return sorted({gpu.bf16 for gpu in local_gpus()})

    def _allocation(self, wave: str, it: Wildcards, attempt: int) -> Allocation:
        job, cluster = (wave, it.subject, it.runner), self.run.snapshot.cluster
        try:
            return allocation_for(self.run, *job, int(it.shard), attempt)
        except _NOT_YET:
            if not self.forecast or not cluster:
                raise
            load = self.forecast.demand(*job).load.share(1 / self.run.schedule.shards(*job))
            return allocate(self.forecast.placements[it.runner], load, cluster)

    def is_idle(self, wave: str, it: Wildcards) -> bool:
        try:
            workload = Workload.read(self.run.paths.job(wave, it.subject, it.runner).workload)
            return not workload.pending[int(it.shard)]
        except _NOT_YET:
            return False

    def _share_of_machine(self, runner: str) -> float:
        try:
            count = place_model(self.run, self.run.model(runner)).count if local_gpus() else 0
        except _NOT_YET:
            count = 0
        return min(1, count / len(local_gpus())) if count else 1

    def threads(self, wave: str) -> Callable[[Wildcards, int], int]:
        """On one machine a job takes the share of the cores that it takes of the GPUs."""

        def threads(wildcards: Wildcards, attempt: int) -> int:
            if self.run.snapshot.cluster:
                return self._allocation(wave, wildcards, attempt).cores
            if not (settings := self.run.config.runners[wildcards.runner]).is_local:
                return 0 if settings.batch else 1  # a batch may take a day
            share = self._share_of_machine(wildcards.runner)
            return 1 if self.is_idle(wave, wildcards) else math.ceil(self.cores * share)

        return threads

    def resources(self, wave: str) -> dict[str, Callable[[Wildcards, int], object]]:
        def resource(name: str) -> Callable[[Wildcards, int], object]:
            def value(wildcards: Wildcards, attempt: int) -> object:
                allocation = self._allocation(wave, wildcards, attempt)
                if name == "drmaa":
                    return allocation.drmaa_specification(self.run.paths.slurm_logs)
                return allocation.slurm_resources()[name]

            return value

        names = (*SLURM_RESOURCES, "drmaa") if self.run.snapshot.cluster else ()
        return {"attempt": lambda wildcards, attempt: attempt, **{it: resource(it) for it in names}}

    def setup(self, wave: str) -> Callable[[Wildcards, Any], str]:
        """It takes `output`, so that an edit to these lines reruns nothing."""

        def lines(wildcards: Wildcards, output: Any) -> str:
            cluster, it = self.run.snapshot.cluster, wildcards
            if not cluster or not cluster.setup or self.is_idle(wave, it):
                return ""
            log = self.run.paths.log(f"generate_{wave}", it.subject, it.runner, it.shard)
            return setup_script(cluster.setup, log)

        return lines


def setup_script(lines: tuple[str, ...], log: Path) -> str:
    """Snakemake's shell refuses unset variables, which many a module's script reads."""
    failure = f"trap 'echo \"Error: {SETUP_FAILED}.\"' ERR"
    logged = ["{", *lines, f"}} >> {shlex.quote(str(log))} 2>&1"]
    return "\n".join(["set +u", failure, *logged, "trap - ERR", "set -u", ""])
