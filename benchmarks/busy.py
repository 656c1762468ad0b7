"""Engine transformers on a machine whose cores are all busy, against the same job on one core."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from benchmarks.figures import Bench, Figure
from benchmarks.processes import seconds_of_job
from benchmarks.workloads import answered, free_replies

# With few rows a step is short, so its threads wait for each other most often.
PROMPTS, BUDGET = 8, 64


@contextmanager
def _busy(count: int) -> Iterator[None]:
    with ExitStack() as stack:
        for _ in range(count):
            process = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while 1: pass"]))
            stack.callback(process.kill)
        yield


def measure(bench: Bench) -> Iterator[Figure]:
    jobs = [free_replies(bench, PROMPTS, BUDGET, engine="transformers") for _ in range(2)]
    with _busy(bench.cores):
        one, every = map(seconds_of_job, jobs, (1, bench.cores))
    yield Figure(f"{PROMPTS} prompts beside {bench.cores} busy processes: one core", one, "s")
    yield Figure(f"  {bench.cores} cores", every, "s")
    # Both then work with one thread, so they differ by the noise of a busy machine.
    yield Figure("  times as fast", one / every, at_least=0.95)
    same = sum(a.reply.text == b.reply.text for a, b in zip(*map(answered, jobs), strict=True))
    yield Figure("  equal replies", same, f"of {PROMPTS}", at_least=PROMPTS)
