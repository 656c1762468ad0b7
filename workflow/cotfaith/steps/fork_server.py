"""Imports the package once, and forks for each light step: `serve SOCKET [SNAPSHOT [NEED ...]]`.

Most steps take a tenth of the time that their imports do. The server ends when its standard input
does, which the controller holds. It is given a snapshot only if that has no plugins, since what
those start, such as threads, might not outlive a fork.
"""

import gc
import importlib
import marshal
import os
import select
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from cotfaith.steps import main as steps
from cotfaith.steps.forked import is_own_user
from cotfaith.text.language_id import py3langid_model


def _prepare(snapshot: str, needs: Collection[str]) -> None:
    """The collector is kept off these modules, or every step would copy their pages."""
    gc.disable()
    with ThreadPoolExecutor(1) as other_core:
        if "py3langid" in needs:
            other_core.submit(py3langid_model)
        # pyarrow imports pandas at its first table.
        for name in ("pandas", *(f"cotfaith.steps.{it}" for it in steps.MODULES.values())):
            importlib.import_module(name)
        if snapshot:
            steps.read_snapshot(Path(snapshot))
        if "tokenizers" in needs:
            with steps.without_torch():
                importlib.import_module("transformers.models.auto.tokenization_auto")
    gc.freeze()
    gc.enable()


def _take_step(job: socket.socket) -> int:
    """Become the process that the job would have started, and stop if the job is stopped."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for number, stream in enumerate(socket.recv_fds(job, 1, 3)[1]):
        os.dup2(stream, number)
        os.close(stream)
    with job.makefile("rb") as sent:
        arguments, environment, folder, umask = marshal.load(sent)
    os.environ.update(environment)
    os.chdir(folder)
    os.umask(umask)
    tempfile.tempdir = None

    def await_stop() -> None:
        os.read(descriptor, 1)
        signal.pthread_kill(main_thread, signal.SIGTERM)

    # It stays open to the last, since its end tells the job that this process has gone.
    descriptor, main_thread = job.detach(), threading.get_ident()
    threading.Thread(target=await_stop, daemon=True).start()
    status = steps.main(*arguments)
    with suppress(BrokenPipeError):
        os.write(descriptor, bytes([status]))
    return status


def _leave(status: int, has_plugins: bool) -> int:
    """Python's own exit takes longer than most steps. A plugin may count on it, to close a file."""
    if not has_plugins:
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(status)
    return status


def _reap(options: int) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, options)[0]:
            pass


def serve(descriptor: str, snapshot: str = "", *needs: str) -> int:
    """Returns in the server, and in each of its steps."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    listener = socket.socket(fileno=int(descriptor))
    _prepare(snapshot, needs)
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as job:
            if is_own_user(job) and os.fork() == 0:
                listener.close()
                return _leave(_take_step(job), has_plugins=not snapshot)
        _reap(os.WNOHANG)
    listener.close()
    _reap(0)
    return _leave(0, has_plugins=False)
