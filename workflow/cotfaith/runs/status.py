"""`cotfaith status`: how far a run has come, and what has gone wrong. It changes nothing."""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cotfaith.cluster.slurm import QueuedJob
from cotfaith.errors import UserError
from cotfaith.runs.attempts import IN_WORDS, Attempt, read_attempts
from cotfaith.runs.controller import SILENT_SECONDS, Controller
from cotfaith.runs.manifest import Manifest
from cotfaith.runs.refusals import ask_again
from cotfaith.runs.run import Run
from cotfaith.runs.snapshot import Snapshot
from cotfaith.runs.source import take
from cotfaith.runs.workload import Workload
from cotfaith.terminal import aligned

_REFUSED = re.compile(r"SLURM sbatch failed\..*?'\.$|Error submitting job .*?$", re.M | re.S)
_MOST_SHOWN = 600


@dataclass(frozen=True)
class Status:
    text: str
    is_well: bool


@dataclass(frozen=True)
class _Shard:
    state: str
    done: str = ""
    failure: str = ""


def _span(seconds: float) -> str:
    minutes = int(seconds // 60)
    return f"{minutes // 60} h {minutes % 60} min" if minutes >= 60 else f"{minutes} min"


def _last_error(log: Path) -> str:
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - 20_000))
        found = ("\n" + file.read().decode(errors="replace")).rpartition("\nError: ")
    return found[2].strip()[:_MOST_SHOWN] if found[1] else ""


class _Watch:
    def __init__(self, run: Run, controller: Controller) -> None:
        self._run, self._controller = run, controller
        self.queued = controller.jobs(run.paths)
        self.is_running = not controller.outcome and controller.is_alive(run.paths)

    def _in_queue(self, wave: str, subject: str, runner: str, shard: int) -> QueuedJob | None:
        comment = f"rule_generate_{wave}_wildcards_{subject}_{runner}_{shard}"
        live = (job for job in self.queued if job.state != "COMPLETING")
        return next((job for job in live if job.comment == comment), None)

    def _is_going(self, attempt: Attempt) -> bool:
        """Where its process cannot be seen, it must have shown life and have someone over it."""
        if attempt.ended:
            return False
        if attempt.process and (lives := attempt.process.lives()) is not None:
            return lives
        in_queue = any(it.id == attempt.slurm_job for it in self.queued)
        return time.time() - attempt.updated < SILENT_SECONDS and (self.is_running or in_queue)

    def shard(self, job: tuple[str, str, str], shard: int, pending: int) -> _Shard:
        paths = self._run.paths.job(*job)
        attempts = read_attempts(paths.progress(shard))
        last = attempts[-1] if attempts else None
        done = f"{last.done - last.lost:,} of {last.requests:,}" if last and last.requests else ""
        done = done or f"0 of {pending:,}"
        if last and last.ended == "done" and last.lost:
            return _Shard(f"{last.lost:,} missing", done, ask_again(last.lost))
        if last and last.ended == "done":
            return _Shard("done", done)
        if slurm_job := self._in_queue(*job, shard):
            retry = f", after: {IN_WORDS[last.cause]}" if last and last.cause else ""
            if slurm_job.state == "PENDING":
                return _Shard(f"queued as job {slurm_job.id} ({slurm_job.reason}){retry}", done)
            if not last or last.ended or last.slurm_job != slurm_job.id:
                return _Shard(f"running as job {slurm_job.id}, starting up{retry}", done)
        if not last:
            return _Shard("waiting" if self.is_running else "not run", done)
        if self._is_going(last):
            where = f"as job {last.slurm_job}" if last.slurm_job else f"on {last.host}"
            rate = last.tokens / max(1, last.updated - last.started)
            again = f", attempt {last.number}" if last.number > 1 else ""
            return _Shard(f"running {where}{again}, {rate:,.0f} tokens/s", done)
        cause = IN_WORDS[last.cause or "error"]
        if last.started < self._controller.started and self.is_running:
            return _Shard(f"waiting, after: {cause}", done)
        is_lost = not self._controller.outcome and not self.is_running
        if is_lost and last.cause in ("stopped", "killed") and not self._run.snapshot.cluster:
            return _Shard("ended with its controller", done)
        what = last.message[:_MOST_SHOWN] or cause
        if last.message and last.cause not in ("error", "killed"):
            what = f"{cause}: {what}"
        slurm = f" (Slurm job {last.slurm_job}, attempt {last.number})" if last.slurm_job else ""
        return _Shard(cause, done, what + slurm)

    def _workload(self, job: tuple[str, str, str]) -> Workload | None:
        """One that is older than its plans belongs to an earlier config."""
        wave, subject, _ = job
        file, plans = self._run.paths.job(*job).workload, self._run.schedule.plans(wave, subject)
        try:
            is_current = all(file.stat().st_mtime >= plan.stat().st_mtime for plan in plans)
            return Workload.read(file) if is_current else None
        except (FileNotFoundError, ValueError):
            return None

    def jobs(self) -> tuple[list[tuple[str, ...]], dict[Path, str]]:
        """A row for each shard with work, and the causes of failures by their logs."""
        rows: list[tuple[str, ...]] = [("model", "wave", "shard", "requests", "state")]
        failures = {}
        for job in self._run.schedule.jobs():
            wave, subject, runner = job
            name = runner if runner == subject else f"{runner} for {subject}"
            workload = self._workload(job)
            if workload is None:
                rows.append((name, wave, "", "", "not planned yet"))
            elif not any(workload.pending):
                rows.append((name, wave, "", f"{workload.trials:,}", "all stored"))
            for shard, pending in enumerate(workload.pending if workload else ()):
                if pending:
                    found = self.shard(job, shard, pending)
                    rows.append((name, wave, str(shard), found.done, found.state))
                    log = self._run.paths.log(f"generate_{wave}", subject, runner, str(shard))
                    if found.failure:
                        failures[log] = f"{name}, {wave}: {found.failure}"
                    elif found.state.startswith(("queued", "running", "ended")):
                        failures[log] = ""  # the error in its log is no news
        return rows, failures

    def failed_steps(self) -> Iterator[tuple[Path, str]]:
        controller = self._controller
        for log in sorted((self._run.paths.root / "logs").rglob("*.log")):
            is_own = log.parent != self._run.paths.slurm_logs and log.name != "salvage.log"
            if is_own and log.stat().st_mtime >= controller.started and (error := _last_error(log)):
                yield log, error
        log = Path(controller.log)
        if log.is_file():
            refused = _REFUSED.search(log.read_text(errors="replace"))
            if refused and controller.outcome != "finished":
                yield log, " ".join(refused[0].split())[:_MOST_SHOWN]


def _has_older_report(run: Run) -> bool:
    """As a run leaves it that stops early, with `--until` or a target."""
    with suppress(FileNotFoundError, UserError):
        return Manifest.read(run.paths.manifest).snapshot != run.snapshot.stamp
    return False


def _headline(run: Run, controller: Controller, queued: Sequence[QueuedJob]) -> str:
    who, report = controller.process, run.paths.report
    if controller.outcome == "finished":
        if _has_older_report(run):
            return f"finished its targets. {report} is still that of an earlier config"
        return f"finished. The report is {report}" if report.exists() else "finished its targets"
    if controller.outcome:
        return f"failed or was interrupted. Snakemake's log is {controller.log}"
    if not controller.is_alive(run.paths):
        left = f" {len(queued)} of its jobs are still in the queue." if queued else ""
        where = "" if who.lives() is False else " there, or here after one start with --unlock"
        return (
            f"has lost its controller ({who}).{left} What was generated is kept. "
            f"Run the same command again{where}"
        )
    return f"has been running for {_span(time.time() - controller.started)} ({who})"


def _failure_lines(watch: _Watch, of_jobs: dict[Path, str]) -> list[str]:
    failures = dict(watch.failed_steps()) | of_jobs
    return [f"Failed: {cause}\n   Log: {log}" for log, cause in failures.items() if cause]


def what_failed(run: Run) -> list[str]:
    """For the end of a failed run. A job that is killed cannot say so itself."""
    controller = Controller.read(run.paths)
    if not controller:
        return []
    watch = _Watch(run, controller.model_copy(update={"outcome": "failed"}))
    return _failure_lines(watch, watch.jobs()[1])


def status(config_file: Path, *further: Path, overrides: Mapping[str, Any] | None = None) -> Status:
    now, _ = take([config_file, *further], overrides)
    name, controller = now.config.name, Controller.read(now.paths)
    if not controller:
        return Status(f"{name} has not been started in this folder.", is_well=False)
    run = Run(Snapshot.read(now.paths.snapshot(controller.snapshot)))
    watch = _Watch(run, controller)
    rows, of_jobs = watch.jobs()
    failures = _failure_lines(watch, of_jobs)
    lines = [f"{name} {_headline(run, controller, watch.queued)}"]
    is_current = run.snapshot.placed(None, {}).stamp == now.stamp
    if not is_current:
        lines.append("The config, its files or cotfaith have changed since that run started.")
    if rows[1:]:
        lines += ["", aligned(rows, right=(2, 3))]
    for failure in failures:
        lines += ["", failure]
    has_report = controller.outcome == "finished" and is_current and not _has_older_report(run)
    return Status("\n".join(lines), (watch.is_running or has_report) and not failures)
