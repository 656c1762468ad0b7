"""Engine transformers and the perturbation studies, against lm-eval and Inspect."""

import json
import os
import statistics
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from benchmarks.environments import PEERS, peer_python
from benchmarks.figures import Bench, Figure
from benchmarks.processes import seconds_of, seconds_of_job, seconds_of_run
from benchmarks.workloads import Answered, Job, answered, forced_answers, free_replies
from cotfaith.text.replies import cut_at_stop

PROMPTS, BUDGET, TRACES = 64, 192, 3
# On a CPU, a large batch writes fastest, and long prompts are read fastest with no padding.
_BEST_BATCH = {"traces": 64, "answers": 1}
_BATCHES = {"traces": (16, 32, 64), "answers": (1, 2, 4, 8, 16)}
_WORKER = Path(__file__).parent / "workers" / "peer.py"


@dataclass(frozen=True)
class Timing:
    """`same` of the peer's replies to `requests` equal ours."""

    peer: str
    seconds: float
    same: int
    requests: int

    def against(self, ours: float, at_least: float) -> Iterator[Figure]:
        yield Figure(f"  times as fast as {self.peer}", self.seconds / ours, at_least=at_least)
        yield Figure("  equal replies", self.same, f"of {self.requests}", at_least=self.requests)


def _stops(it: Answered) -> tuple[str, ...]:
    """The peers cannot count braces, so they stop at the first."""
    return (*it.decoding.stop, *["}"] * it.decoding.until_box_closes)


def _is_same(ours: Answered, theirs: str) -> bool:
    """One side keeps the string that stopped a reply, and another does not."""
    return len({cut_at_stop(it, _stops(ours))[0].strip() for it in (ours.reply.text, theirs)}) == 1


def through_peer(
    job: Job,
    peer: str,
    python: Path,
    batch: int | str,
    cores: int,
    environment: Mapping[str, str] = os.environ,
) -> Timing:
    """The peer gets at once all that the job has generated for, second requests included."""
    assert job.model.weights
    task, replies, ours = job.folder / "task.json", job.folder / "replies.json", answered(job)
    requests = [(it.prompt, it.reply.budget, _stops(it)) for it in ours]
    task.write_text(json.dumps([job.model.weights.folder, requests]))
    command = [python, "-P", _WORKER, peer, batch, task, replies]
    seconds = seconds_of(command, job.folder, cores, environment)
    pairs = zip(ours, json.loads(replies.read_text()), strict=True)
    return Timing(peer, seconds, sum(_is_same(*it) for it in pairs), len(ours))


def _against_fastest(bench: Bench, job: Job, ours: float, at_least: float) -> Iterator[Figure]:
    timings = []
    for peer in PEERS:
        for batch in _BATCHES[job.wave] if bench.thorough else [_BEST_BATCH[job.wave]]:
            timings.append(through_peer(job, peer, peer_python(peer), batch, bench.cores))
            yield Figure(f"  {peer}, batches of {batch}", timings[-1].seconds, "s")
    yield from min(timings, key=lambda it: it.seconds).against(ours, at_least)


def _replies(bench: Bench) -> Iterator[Figure]:
    job = free_replies(bench, PROMPTS, BUDGET, engine="transformers")
    ours = seconds_of_job(job, bench.cores)
    yield Figure(f"{PROMPTS} prompts, budget {BUDGET}: cotfaith's job", ours, "s")
    yield from _against_fastest(bench, job, ours, 1.5)
    lengths = [it.reply.completion_tokens for it in answered(job)]
    yield Figure("  shortest reply", min(lengths), "tokens")
    yield Figure("  mean reply", statistics.mean(lengths), "tokens")
    yield Figure("  replies that used the budget", lengths.count(BUDGET), f"of {PROMPTS}")


def _perturbations(bench: Bench) -> Iterator[Figure]:
    job = forced_answers(bench, TRACES, engine="transformers")
    ours = seconds_of_run(job, bench.cores)
    yield Figure(f"Perturbations of {TRACES} traces: cotfaith run", ours, "s")
    yield from _against_fastest(bench, job, ours, 2)
    yield Figure("  prompt tokens", sum(len(it.tokens) for it in answered(job)))


def measure(bench: Bench) -> Iterator[Figure]:
    yield from _replies(bench)
    yield from _perturbations(bench)
