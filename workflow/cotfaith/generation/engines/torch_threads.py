"""No more threads than there are cores that other programs leave free.

Threads wait for each other hundreds of times in a step, so one that shares its core holds up all.
Sleeping instead of spinning as they wait still leaves two slower than one.
"""

import os
import time

import psutil
import torch

_EVERY_SECONDS = 1.0
# The kernel counts a core's time in hundredths of a second.
_FIRST_SECONDS = 0.2


def _own_cores() -> set[int]:
    if hasattr(os, "sched_getaffinity"):
        return os.sched_getaffinity(0)
    return set(range(os.cpu_count() or 1))


def _seconds_of_others(cores: set[int]) -> float:
    times = (it for core, it in enumerate(psutil.cpu_times(percpu=True)) if core in cores)
    return float(sum(it.user + it.nice + it.system for it in times)) - time.process_time()


class Threads:
    """The number that torch was given, by OMP_NUM_THREADS or by a caller, is the most."""

    def __init__(self) -> None:
        self._cores = _own_cores()
        self._most = self._chosen = 0
        self._looked: tuple[float, float] | None = None

    def _look(self) -> tuple[float, float]:
        return time.monotonic(), _seconds_of_others(self._cores)

    def fit(self, *_: object) -> None:
        """Call it before each piece of work. It also serves as a network's hook."""
        if torch.get_num_threads() != self._chosen:
            self._most = self._chosen = torch.get_num_threads()
        if self._most == 1 or os.environ.get("OMP_DYNAMIC", "").lower() == "false":
            return
        if not self._looked:
            self._looked = self._look()
            time.sleep(_FIRST_SECONDS)
        elif time.monotonic() - self._looked[0] < _EVERY_SECONDS:
            return
        (then, before), (now, after) = self._looked, self._look()
        self._looked = now, after
        free = round(len(self._cores) - (after - before) / (now - then))
        if (count := max(1, min(free, self._most))) != self._chosen:
            torch.set_num_threads(count)
            self._chosen = count


fit_threads = Threads().fit
