"""Which jobs are worth submitting, and which are worth it again. Each costs a wait in the queue."""

import sys

from cotfaith.errors import OVER_BUDGET
from cotfaith.runs.attempts import attempts_before, log_tail
from cotfaith.runs.controller import Controller
from cotfaith.runs.placing import allocation_for
from cotfaith.runs.run import Run
from cotfaith.runs.workload import Workload
from cotfaith.wiring.resources import SETUP_FAILED
from cotfaith.wiring.scheduler import JobFacts, Scheduler


def why_hopeless(run: Run, job: tuple[str, str, str], shard: int, number: int) -> str:
    """Why attempt `number` would only fail again, or nothing. One that got on is worth another."""
    wave, subject, runner = job
    attempts = attempts_before(run.paths.job(*job).progress(shard), number + 1)
    controller = Controller.read(run.paths)
    attempts = [it for it in attempts if not controller or it.started >= controller.started]
    if not attempts or attempts[-1].number != number:
        log = run.paths.log(f"generate_{wave}", subject, runner, str(shard))
        return "its setup lines fail" if SETUP_FAILED in log_tail(log) else ""
    *earlier, last = attempts
    if last.message == OVER_BUDGET:
        return "the budget is reached"
    if last.done:
        return ""
    if last.cause == "gpu_memory":
        given, then = (allocation_for(run, *job, shard, it) for it in (number, number + 1))
        if (given.partition, given.gpus) == (then.partition, then.gpus):
            return "it is out of GPU memory, and may have no more"
    if last.cause == "error" and last.needs_mending:
        return "its config or installation needs mending"
    is_repeated = earlier and (earlier[-1].cause, earlier[-1].message) == ("error", last.message)
    return "it has failed twice in the same way" if last.cause == "error" and is_repeated else ""


def _is_ours(run: Run, job: JobFacts) -> bool:
    """In another workflow, our rules' names have a prefix, and other rules are not ours."""
    return any(it.is_relative_to(run.paths.root) for it in job.logs)


def _place(job: JobFacts) -> tuple[str, str, str]:
    wave = job.rule.rpartition("generate_")[2].removesuffix("_by_api")
    return wave, job.wildcards["subject"], job.wildcards["runner"]


def requests_of(run: Run, job: JobFacts) -> int | None:
    """How many a job is to generate. None if it is not one of ours that generate."""
    if not _is_ours(run, job) or not (shard := job.wildcards.get("shard")):
        return None
    return Workload.read(run.paths.job(*_place(job)).workload).pending[int(shard)]


def waits_for_batch(run: Run, job: JobFacts) -> bool:
    return bool(requests_of(run, job)) and run.config.runners[job.wildcards["runner"]].batch


def _why_not_again(run: Run, job: JobFacts) -> str:
    if not _is_ours(run, job):
        return ""
    if shard := job.wildcards.get("shard"):
        return why_hopeless(run, _place(job), int(shard), job.attempt)
    # A fit of probes follows from its files, and a retry asks for nothing more.
    error = log_tail(job.logs[0]).partition("Error: ")[2]
    return "it has failed by itself" if error and not error.startswith("stopped") else ""


def submit_only_with_cause(scheduler: Scheduler, run: Run) -> None:
    def is_hopeless(job: JobFacts) -> bool:
        if reason := _why_not_again(run, job):
            print(f"Job {job.id} is not submitted again: {reason}.", file=sys.stderr)
        return bool(reason)

    scheduler.keep_at_home(lambda job: requests_of(run, job) == 0)
    scheduler.give_up_when(is_hopeless)
