"""The real workflow as a child process, with its time and the jobs that it ran."""

import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.figures import REPOSITORY
from cotfaith.errors import UserError


@dataclass(frozen=True)
class Cost:
    """`jobs` has the rule of each."""

    wall: float
    cpu: float
    jobs: list[str]


@contextmanager
def dead_url() -> Iterator[str]:
    """A port of our own that refuses all, so that a gap in the store fails the run."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/v1"


def run_workflow(folder: Path, cores: int, *options: str, home: Path = REPOSITORY) -> Cost:
    """`home` holds the workflow and its package."""
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(home / "Snakefile")]
    environment = os.environ | {"PYTHONPATH": str(home / "workflow")}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    started, before = time.monotonic(), os.times()
    done = subprocess.run(
        [*command, "--cores", str(cores), *options],
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    wall, cpu = time.monotonic() - started, sum(os.times()[2:4]) - sum(before[2:4])
    if done.returncode:
        raise UserError(f"the workflow failed:\n{done.stdout[-2000:]}")
    return Cost(wall, cpu, re.findall(r"Finished jobid: \d+ \(Rule: (\w+)\)", done.stdout))


def idle_rerun(folder: Path, cores: int, *options: str) -> Cost:
    """The median of three."""
    costs = [run_workflow(folder, cores, *options) for _ in range(3)]
    if jobs := [job for cost in costs for job in cost.jobs]:
        raise UserError(f"the rerun found work to do: {', '.join(jobs)}")
    return sorted(costs, key=lambda it: it.wall)[1]
