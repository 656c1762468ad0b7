"""Plants one fault in the processes of a workflow. Python loads it if its folder is on the path.

PLANTED_FAULT is a JSON list: the name of a function below, and its arguments.
"""

import atexit
import errno
import json
import os
import resource
import signal
import sys
import time
from pathlib import Path

STEP = ""
_TERMINAL = os.dup(2)


def _say():
    os.write(_TERMINAL, f"\nPLANTED now {STEP}\n".encode())


def _hold():
    _say()
    time.sleep(300)


def _tear(record, share, then):
    """Write only a share of the job's nth record."""
    write, records = os.write, []

    def tearing(descriptor, data):
        if b'"finish":' in data:
            records.append(data)
            if len(records) == record:
                write(descriptor, data[: int(len(data) * share)])
                then()
        return write(descriptor, data)

    os.write = tearing


def read_only(folder):
    """As a read-only mount, which also binds root."""

    def refuse(event, arguments):
        is_write = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if is_write or event in ("os.mkdir", "os.rename", "os.link", "os.remove"):
            path = arguments[0]
            if not isinstance(path, int) and Path(os.fsdecode(path)).absolute().is_relative_to(
                folder
            ):
                raise OSError(errno.EROFS, os.strerror(errno.EROFS), path)

    sys.addaudithook(refuse)


def no_room(step, size):
    """The kernel lets no file of that step grow beyond `size`."""
    if STEP.startswith(step):
        sys.dont_write_bytecode = True
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def impatient():
    if STEP.startswith("generate"):
        from cotfaith.generation.engines import served

        served.RETRIES = 1


def job_killed(record):
    _tear(record, 0.5, lambda: os.kill(os.getpid(), signal.SIGKILL))


def torn(steps, record, share):
    if STEP.startswith(tuple(steps)):
        _tear(record, share, _hold)


def before_renaming(steps):
    if STEP.startswith(tuple(steps)):
        sys.addaudithook(lambda event, it: event == "os.rename" and ".tmp" in str(it) and _hold())


def before_exit(steps):
    if STEP.startswith(tuple(steps)):
        atexit.register(_hold)


def at_work(steps):
    """Says when the step has read its settings, and lets it go on."""
    if STEP.startswith(tuple(steps)):
        sys.addaudithook(lambda event, it: event == "open" and "snapshots" in str(it) and _say())


_name, *_arguments = json.loads(os.environ["PLANTED_FAULT"])


def _plant_in_step(frame, event, argument):
    """A light step is forked, and so learns only in `main` which step it is."""
    global STEP
    if event == "call" and frame.f_code.co_name == "main" and "step" in frame.f_locals:
        sys.setprofile(None)
        STEP = " ".join([frame.f_locals["step"], *frame.f_locals["arguments"]])
        globals()[_name](*_arguments)


if not any(word.endswith("launch.py") for word in sys.orig_argv):
    globals()[_name](*_arguments)
elif "serve" in sys.orig_argv:
    os.register_at_fork(after_in_child=lambda: STEP or sys.setprofile(_plant_in_step))
else:
    _at = next(at for at, word in enumerate(sys.orig_argv) if word.endswith("launch.py"))
    STEP = " ".join(sys.orig_argv[_at + 3 :])
    globals()[_name](*_arguments)
