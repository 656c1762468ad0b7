"""The note that a controller leaves of itself, for `cotfaith status` and for the next one."""

import os
import platform
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from cotfaith.cluster.slurm import QueuedJob, live_jobs
from cotfaith.files import write_text
from cotfaith.runs.attempts import read_attempts
from cotfaith.runs.paths import Paths
from cotfaith.runs.processes import Process

_BEAT_SECONDS = 30
# A shared disk may show a sign of life a minute late.
SILENT_SECONDS = 180


class Controller(BaseModel):
    """`job_name` is the name that the Slurm executor gives to all of this controller's jobs."""

    snapshot: str
    log: str = ""
    job_name: str = ""
    host: str = Field(default_factory=platform.node)
    pid: int = Field(default_factory=os.getpid)
    birth: str = ""
    started: float = Field(default_factory=time.time)
    outcome: Literal["finished", "failed"] | None = None

    @classmethod
    def of_this_process(cls, snapshot: str, log: str = "", job_name: str = "") -> "Controller":
        return cls(snapshot=snapshot, log=log, job_name=job_name, birth=Process.own().birth)

    @property
    def process(self) -> Process:
        return Process(self.host, self.pid, self.birth)

    @classmethod
    def read(cls, paths: Paths) -> "Controller | None":
        """A dead node may leave the file empty."""
        try:
            return cls.model_validate_json(paths.controller.read_bytes())
        except (FileNotFoundError, ValueError):
            return None

    def write(self, paths: Paths) -> None:
        write_text(paths.controller, self.model_dump_json(indent=1))

    def keep_fresh(self, paths: Paths) -> None:
        """Touch the note while this process lives, so that other hosts can tell that it does."""

        def beat() -> None:
            while True:
                time.sleep(_BEAT_SECONDS)
                with suppress(OSError):
                    os.utime(paths.controller)

        threading.Thread(target=beat, daemon=True).start()

    def is_alive(self, paths: Paths) -> bool:
        """Where the process cannot be seen, its last sign of life decides."""
        if (lives := self.process.lives()) is not None:
            return lives
        return time.time() - paths.controller.stat().st_mtime <= SILENT_SECONDS

    def jobs(self, paths: Paths) -> list[QueuedJob]:
        """Its jobs that are still in Slurm's queue. Those sent by DRMAA show once they start."""
        files: list[Path] = list(paths.work.glob("*/*/*/progress-*.json"))
        ids = {it.slurm_job for file in files for it in read_attempts(file) if not it.ended}
        ids -= {"", os.environ.get("SLURM_JOB_ID")}
        listed = live_jobs() if ids or self.job_name else None
        return [job for job in listed or () if job.name == self.job_name or job.id in ids]
