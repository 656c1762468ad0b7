"""Which failed jobs are worth submitting again. Each try costs a wait in the queue."""

import sys

from cotfaith.errors import OVER_BUDGET
from cotfaith.runs.attempts import attempts_before, log_tail
from cotfaith.runs.controller import Controller
from cotfaith.runs.placing import allocation_for
from cotfaith.runs.run import Run
from cotfaith.wiring.internals import FailedJob, Snakemake
from cotfaith.wiring.resources import SETUP_FAILED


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


def _why_not_again(run: Run, job: FailedJob) -> str:
    """In another workflow, our rules' names have a prefix, and other rules are not ours."""
    logs = [it for it in job.logs if it.is_relative_to(run.paths.root)]
    if not logs:
        return ""
    if shard := job.wildcards.get("shard"):
        wave = job.rule.rpartition("generate_")[2]
        place = wave, job.wildcards["subject"], job.wildcards["runner"]
        return why_hopeless(run, place, int(shard), job.attempt)
    # A fit of probes follows from its files, and a retry asks for nothing more.
    error = log_tail(logs[0]).partition("Error: ")[2]
    return "it has failed by itself" if error and not error.startswith("stopped") else ""


def retry_only_with_hope(snakemake: Snakemake, run: Run) -> None:
    def is_hopeless(job: FailedJob) -> bool:
        if reason := _why_not_again(run, job):
            print(f"Job {job.id} is not submitted again: {reason}.", file=sys.stderr)
        return bool(reason)

    snakemake.give_up_when(is_hopeless)
