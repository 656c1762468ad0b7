"""How a step gets its process: a Python of its own, or a fork of one that has the imports."""

import os
import secrets
import shlex
import socket
import subprocess
import sys
from collections.abc import Collection, Iterator
from pathlib import Path

from cotfaith.home import PACKAGE
from cotfaith.runs.processes import CONTROLLER, Process
from cotfaith.runs.run import Run
from cotfaith.steps.forked import SERVER

# Threads would not outlive a fork. The steps that are forked use further cores by forking again.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Starter:
    """A step that a controller starts itself is told so, and ends with it."""

    def __init__(self, run: Run, is_controller: bool, in_conda: bool) -> None:
        self._run, self._in_conda = run, in_conda
        self._snapshot = str(run.paths.snapshot(run.snapshot.stamp))
        self._tie = [f"{CONTROLLER}={shlex.quote(Process.own().word)}"] * is_controller
        # A conda environment has another Python, and a fork is unsafe on macOS.
        forks = is_controller and not in_conda and sys.platform == "linux"
        self._address = f"cotfaith-{secrets.token_hex(8)}" if forks else ""
        self._server: subprocess.Popen[bytes] | None = None

    @property
    def launcher(self) -> list[str]:
        """The arguments with which a Python of its own takes a step."""
        return ["-P", str(PACKAGE / "steps" / "launch.py"), self._snapshot]

    def command(self, is_light: bool) -> str:
        if is_light and self._address:
            forked = [sys.executable, "-S", "-P", str(PACKAGE / "steps" / "forked.py")]
            words = [f"{SERVER}={self._address}", shlex.join([*forked, self._snapshot])]
        else:
            # A cluster's set-up lines may put another Python first on the path.
            python = '"$CONDA_PREFIX/bin/python"' if self._in_conda else shlex.quote(sys.executable)
            words = [python, shlex.join(self.launcher)]
        return " ".join([*self._tie, *words])

    def _shared(self, due: Collection[Path]) -> Iterator[str]:
        """What the server prepares. Tokenizers come without torch, which remote code may need."""
        config, paths, schedule = self._run.config, self._run.paths, self._run.schedule
        if config.plugins:
            return
        yield self._snapshot
        resolved = [it for name, it in config.runners.items() if paths.model(name) in due]
        if any(it.continues for it in resolved) and not any(
            it.trust_remote_code for it in resolved
        ):
            yield "tokenizers"
        read = (it for outcome, it in schedule.outcomes().items() if outcome in due)
        if any(schedule.identifies(*it) for it in read):
            yield config.identifier

    def start(self, due: Collection[Path]) -> None:
        """`due` are the files that are to be made. Jobs may knock before the server is ready."""
        if not self._address:
            return
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(f"\0{self._address}")
            listener.listen()
            arguments = [str(listener.fileno()), *self._shared(due)]
            self._server = subprocess.Popen(
                [sys.executable, *self.launcher[:2], "serve", *arguments],
                stdin=subprocess.PIPE,
                pass_fds=[listener.fileno()],
                env=os.environ | _ONE_THREAD,
            )

    def stop(self) -> None:
        if self._server:
            self._server.communicate()
            self._server = None
