"""Runs one step in its own process: `SNAPSHOT LOG STEP [ARGUMENT ...]`."""

import errno
import importlib
import logging
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from pathlib import Path
from types import FrameType

from cotfaith.config.base import of_a_file
from cotfaith.errors import NO_ROOM, OVER_BUDGET, Unwritable, UserError
from cotfaith.kit.plugins import blaming_plugins
from cotfaith.runs.processes import CONTROLLER, SHOWS_PROGRESS, Process
from cotfaith.runs.run import Run
from cotfaith.runs.snapshot import Snapshot

# A step's module is imported only when it runs, so that each environment needs only its own part.
MODULES = {
    **dict.fromkeys(("items", "recorded"), "importing"),
    **dict.fromkeys(("model", "glotlid"), "inputs"),
    "plan": "planning",
    **dict.fromkeys(("queue", "generate"), "generating"),
    "read": "reading",
    **dict.fromkeys(("queue_activations", "take_activations", "fit_probes"), "probing"),
    **dict.fromkeys(("encoders", "compare_sentences"), "similarities"),
    **dict.fromkeys(("responses", "statistics", "report", "salvage"), "analysis"),
}
_WATCH_SECONDS = 0.2
# What a step is given to unwind in, as Slurm gives it between its two signals.
_GRACE_SECONDS = 30
_log = logging.getLogger("cotfaith")
read_snapshot = cache(Snapshot.read)


def _log_to(log: Path) -> None:
    """Our messages go to the terminal and the log. What libraries print goes to the log only."""
    _log.setLevel(logging.INFO)
    _log.propagate = False
    terminal = logging.StreamHandler(os.fdopen(os.dup(2), "w", errors="replace"))
    if os.environ.get(SHOWS_PROGRESS):
        terminal.setLevel(logging.WARNING)
        # The controller tells of a stop at the budget, once for all jobs.
        terminal.addFilter(lambda record: not record.getMessage().endswith(OVER_BUDGET))
        terminal.setFormatter(logging.Formatter("\r\x1b[K" * os.isatty(2) + "%(message)s"))
    _log.addHandler(terminal)
    try:
        log.parent.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o666)
    except OSError as error:
        raise Unwritable(log, error) from None
    os.dup2(descriptor, 1)
    os.dup2(descriptor, 2)
    _log.addHandler(logging.StreamHandler(sys.stderr))


def _terminate(number: int, frame: FrameType | None) -> None:
    """Unwind, so that the store is synced. Slurm sends the signal twice at a time limit."""
    signal.signal(number, signal.SIG_IGN)
    raise SystemExit(128 + number)


def _end_with(controller: Process) -> None:
    """A step that lived on would do again, unseen, what the next controller's steps do."""

    def watch() -> None:
        while controller.lives() is not False:
            time.sleep(_WATCH_SECONDS)
        signal.pthread_kill(main_thread, signal.SIGTERM)
        time.sleep(_GRACE_SECONDS)
        os.kill(os.getpid(), signal.SIGKILL)

    main_thread = threading.get_ident()
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def without_torch() -> Iterator[None]:
    """transformers imports torch if it can: 3 s and 550 MB that a tokenizer does not need."""
    sys.modules.setdefault("torch", None)  # type: ignore[arg-type]
    os.environ["TRANSFORMERS_NO_ADVISORY_WARNINGS"] = "1"
    try:
        yield
    finally:
        if sys.modules["torch"] is None:
            del sys.modules["torch"]


def main(snapshot: str, log: str, step: str, *arguments: str) -> int:
    signal.signal(signal.SIGTERM, _terminate)
    try:
        _log_to(Path(log))
        if controller := os.environ.pop(CONTROLLER, ""):
            _end_with(Process.from_word(controller))
        module = importlib.import_module(f"cotfaith.steps.{MODULES[step]}")
        run = Run(read_snapshot(Path(snapshot)))
        is_lean = step == "model" and not run.config.runners[arguments[0]].trust_remote_code
        with blaming_plugins(), without_torch() if is_lean else nullcontext():
            getattr(module, step)(run, *arguments)
    except UserError as error:
        _log.error("Error: %s", error)
        return 1
    except SystemExit as stop:
        _log.error("Error: stopped by a signal. Finished completions are stored.")
        return stop.code if isinstance(stop.code, int) and stop.code else 1
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (*NO_ROOM, errno.EROFS):
            _log.error(
                "Error: %s", Unwritable(error.filename2 or error.filename or "a file", error)
            )
        else:
            with suppress(OSError):
                traceback.print_exc()
            what = f"{type(error).__name__}: {error}"
            if isinstance(error, OSError) and error.filename:
                what = of_a_file(error)
            _log.error("Error: %s (see %s)", what, log)
        return 1
    return 0
