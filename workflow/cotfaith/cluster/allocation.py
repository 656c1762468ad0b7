"""What one job asks of Slurm, and how the Slurm and DRMAA executors are told."""

import math
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cotfaith.cluster.sizing import GB, Placement, larger
from cotfaith.cluster.timing import Load, minutes_to_ask
from cotfaith.config.cluster import Cluster, GpuPartition, Partition

# How an attempt ended. One that was `killed` had no chance to say so, as when the kernel ends a
# job that is over its memory; one that was `stopped` was cancelled or preempted.
Cause = Literal["gpu_memory", "host_memory", "killed", "time", "stopped", "error"]

SLURM_RESOURCES = (
    *("slurm_partition", "slurm_account", "qos", "constraint", "slurm_extra", "nodes"),
    *("cpus_per_task", "mem_mb", "runtime", "gres", "gpu", "gpu_model", "tasks_per_gpu"),
)

_CORES_PER_GPU = 4
_CORES_ON_CPU = 8
_IDLE_MEMORY_GB = 2
_IDLE_MINUTES = 10


@dataclass(frozen=True)
class Allocation:
    cluster: Cluster
    partition: Partition
    gpus: int
    cores: int
    memory_mb: int
    minutes: int

    @property
    def _account(self) -> str:
        return self.partition.account or self.cluster.account

    @property
    def _gpu_type(self) -> str:
        return self.partition.type if isinstance(self.partition, GpuPartition) else ""

    @property
    def _typed_count(self) -> str:
        return f"{self._gpu_type}:{self.gpus}".removeprefix(":")

    def slurm_resources(self) -> dict[str, str | int | None]:
        """With `tasks`, the executor would start one task for each GPU. So would its version 2.6,
        which pip chooses beside vLLM, unless `tasks_per_gpu` is 0.
        """
        partition, style = self.partition, self.cluster.request_gpus_with if self.gpus else None
        extra = [f"--gpus-per-node={self._typed_count}"] if style == "gpus-per-node" else []
        return {
            "slurm_partition": partition.partition,
            "slurm_account": self._account or None,
            "qos": partition.qos or None,
            "constraint": partition.constraint or None,
            "slurm_extra": shlex.join([*extra, *partition.options]) or None,
            "nodes": 1,
            "cpus_per_task": self.cores,
            "mem_mb": self.memory_mb,
            "runtime": self.minutes,
            "gres": f"gpu:{self._typed_count}" if style == "gres" else None,
            "gpu": self.gpus if style == "gpus" else None,
            "gpu_model": self._gpu_type or None if style == "gpus" else None,
            "tasks_per_gpu": 0 if self.gpus else None,
        }

    def drmaa_specification(self, logs: Path) -> str:
        """slurm-drmaa has its own parser, which takes few of sbatch's forms."""
        options = {
            "partition": self.partition.partition,
            "account": self._account,
            "qos": self.partition.qos,
            "constraint": self.partition.constraint,
            "cpus-per-task": self.cores,
            "mem": self.memory_mb,
            "time": f"{self.minutes // 60}:{self.minutes % 60:02}:00",
            "gres": self.gpus and f"gres:gpu:{self._typed_count}",
            "output": logs / "%j.log",
        }
        given = [f"--{key}={value}" for key, value in options.items() if value]
        return " ".join([*given, "--requeue", *self.partition.options])


def partition_of(placement: Placement, cluster: Cluster) -> Partition:
    return cluster.gpus[placement.gpu] if placement.card else cluster.cpu


def limit_minutes(placement: Placement, cluster: Cluster) -> int:
    """The longest that a first attempt may be."""
    hours, limit = placement.need.settings.resources.hours, partition_of(placement, cluster).minutes
    return min(limit, math.ceil(hours * 60)) if hours else limit


def _host_memory_gb(placement: Placement) -> float:
    """Weights pass through the host a file at a time, and each GPU has a process of its own."""
    weights = placement.weight_bytes / GB
    return 8 + 8 * placement.count + weights / 2 if placement.card else 8 + 1.5 * weights


def _within(partition: Partition, cores: int, memory_gb: float, minutes: int) -> tuple[int, ...]:
    return (
        min(cores, partition.cores or cores),
        math.ceil(1024 * min(memory_gb, partition.host_memory_gb or memory_gb)),
        min(minutes, partition.minutes),
    )


def idle(cluster: Cluster) -> Allocation:
    """For a job with nothing to generate."""
    sizes = _within(cluster.cpu, 1, _IDLE_MEMORY_GB, _IDLE_MINUTES)
    return Allocation(cluster, cluster.cpu, 0, *sizes)


def allocate(
    placement: Placement, load: Load, cluster: Cluster, earlier: Sequence[Cause] = ()
) -> Allocation:
    """Each earlier attempt that ran out of something raises the request for that thing."""
    for _ in range(earlier.count("gpu_memory")):
        placement = larger(placement, cluster)
    own, partition = placement.need.settings.resources, partition_of(placement, cluster)
    cores = own.cores or _CORES_PER_GPU * placement.count or _CORES_ON_CPU
    memory = own.host_memory_gb or math.ceil(_host_memory_gb(placement))
    memory *= 2 ** (earlier.count("host_memory") + earlier.count("killed"))
    minutes = limit_minutes(placement, cluster) if own.hours else minutes_to_ask(load, placement)
    minutes *= 2 ** earlier.count("time")
    sizes = _within(partition, cores, memory, minutes)
    return Allocation(cluster, partition, placement.count, *sizes)
