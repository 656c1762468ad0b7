"""The perturbation studies through engine vllm, against lm-eval's vLLM back end."""

from collections.abc import Iterator
from contextlib import chdir

from benchmarks.environments import lm_eval_beside
from benchmarks.figures import Bench, Figure
from benchmarks.peers import TRACES, through_peer
from benchmarks.processes import seconds_of_run, vllm_python
from benchmarks.workloads import NAME, VLLM, Job, forced_answers, this_run
from cotfaith.runs.attempts import read_attempts
from tests.support import vllm_cpu


def _seconds_in_job(job: Job) -> float:
    with chdir(job.folder):
        files = this_run().paths.job(job.wave, NAME, NAME)
        [attempt] = read_attempts(files.progress("0"))
    return attempt.updated - attempt.started


def measure(bench: Bench) -> Iterator[Figure]:
    """Both sides run one build of vLLM, eagerly, with the same prefix cache."""
    python = vllm_python()
    environment = vllm_cpu.environment() | {"PYTHONPATH": str(lm_eval_beside(python))}
    job = forced_answers(bench, TRACES, **VLLM)
    ours = seconds_of_run(job, bench.cores)
    yield Figure(f"Perturbations of {TRACES} traces: cotfaith run", ours, "s")
    yield Figure("  starting vLLM and generating", _seconds_in_job(job), "s")
    theirs = through_peer(job, "lm-eval with vLLM", python, "auto", bench.cores, environment)
    yield Figure(f"  {theirs.peer}", theirs.seconds, "s")
    yield from theirs.against(ours, 1.25)
