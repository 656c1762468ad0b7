"""One line of progress, which stands in for Snakemake's messages under `cotfaith run`."""

import sys
import threading
import time
from collections.abc import Iterator

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from cotfaith.errors import some
from cotfaith.runs.attempts import read_attempts
from cotfaith.runs.run import Run
from cotfaith.wiring.messages import Steps

_REDRAW_SECONDS = 1
# A file or a notebook gets a line at a time, and a cluster's file system is asked as seldom.
_LINE_SECONDS = 30


class Display:
    def __init__(self, run: Run, steps: Steps) -> None:
        self._run, self._steps, self._over = run, steps, threading.Event()
        self._started = time.time()
        self._thread = threading.Thread(target=self._show, daemon=True)

    def _generating(self) -> Iterator[str]:
        schedule, running = self._run.schedule, set(self._steps.running.values())
        for job in (it for it in schedule.jobs() if f"generate_{it[0]}" in running):
            files = map(self._run.paths.job(*job).progress, range(schedule.shards(*job)))
            latest = (it for file in files for it in read_attempts(file)[-1:])
            own = [it for it in latest if it.started > self._started and it.requests]
            if any(not it.ended for it in own):
                done, requests = sum(it.done for it in own), sum(it.requests for it in own)
                waiting = "".join(f" ({it.waiting})" for it in own if it.batches)
                yield f"{job[2]} {job[0]} {done:,}/{requests:,}{waiting}"

    def _doing(self) -> str:
        doing = some(self._generating(), 3) or some(sorted({*self._steps.running.values()}), 3)
        return f"{len(self._steps.failed)} stopped; {doing}" if self._steps.failed else doing

    def _show(self) -> None:
        name, steps, console = self._run.config.name, self._steps, Console(stderr=True)
        if not sys.stderr.isatty():  # rich would take a notebook for a terminal
            print(f"{name}: started", file=sys.stderr, flush=True)
            while not self._over.wait(_LINE_SECONDS):
                line = f"{name}: {steps.done} of {steps.total} steps; {self._doing()}"
                print(line, file=sys.stderr, flush=True)
            return
        texts = (TextColumn(it, markup=False) for it in (name, "{task.description}"))
        columns = next(texts), BarColumn(20), TimeElapsedColumn(), next(texts)
        pause = _REDRAW_SECONDS * (5 if self._run.snapshot.cluster else 1)
        with Progress(*columns, console=console, transient=True) as bar:
            task = bar.add_task("", total=None)
            while not self._over.wait(pause):
                bar.update(task, completed=steps.done, total=steps.total, description=self._doing())

    def start(self) -> None:
        self._steps.tells_failures = True
        self._thread.start()

    def stop(self) -> None:
        self._over.set()
        if self._thread.is_alive():
            self._thread.join()
