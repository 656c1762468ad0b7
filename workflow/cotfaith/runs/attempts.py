"""The attempts at one shard. A job writes them, and a retry and `cotfaith status` read them."""

import os
import platform
import re
import time
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, TypeAdapter

from cotfaith.cluster.allocation import Cause
from cotfaith.errors import UserError
from cotfaith.files import write_text
from cotfaith.runs.processes import Process

_GPU_MEMORY = re.compile(
    r"CUDA out of memory|OutOfMemoryError|out of memory: a request"
    r"|No available memory for the cache blocks|larger than the available KV cache memory"
    r"|not enough GPU memory|exceeds available Mamba cache|CUBLAS_STATUS_ALLOC_FAILED"
    r"|(?i:cuda (error|failure).{0,20}out of memory)|dispatched on the CPU or the disk"
)
_HOST_MEMORY = re.compile(r"(?<!Of)MemoryError|Cannot allocate memory|can't allocate memory")
# vLLM runs the model in another process, and this is all that it says if the kernel kills that.
_ENGINE_DIED = re.compile(r"EngineDeadError|Engine core initialization failed|died unexpectedly")
_WORKER_KILLED = re.compile(r"died unexpectedly \(exit code: -9\)")
_WRONG_SETUP = re.compile(
    r"Found no NVIDIA driver|driver on your system is too old|driver version is insufficient"
    r"|no kernel image is available|Failed to infer device type|Minimum capability: "
    r"|Bfloat16 is only supported|Failed to find C\S* compiler|Python\.h: No such file"
    r"|Could not find nvcc|version `GLIBC\w*_[\d.]+' not found"
)
_LOG_TAIL = 200_000
# Snakemake starts twice inside a job before the step does.
_STARTUP_MINUTES = 5

IN_WORDS: dict[Cause, str] = {
    "gpu_memory": "out of GPU memory",
    "host_memory": "out of host memory",
    "killed": "killed, perhaps for its host memory",
    "time": "out of time",
    "stopped": "cancelled or preempted",
    "error": "failed",
}


class Attempt(BaseModel):
    """`minutes` is its time limit, if it has one. Times are seconds since the epoch.

    Of the requests that are `done`, the `lost` got no reply. It waits for `batches` of an API.
    """

    number: int = 1
    minutes: int | None = None
    slurm_job: str = Field(default_factory=lambda: os.environ.get("SLURM_JOB_ID", ""))
    host: str = Field(default_factory=platform.node)
    process: Process | None = None
    started: float = Field(default_factory=time.time)
    updated: float = Field(default_factory=time.time)
    requests: int = 0
    done: int = 0
    lost: int = 0
    tokens: int = 0
    batches: int = 0
    ended: Cause | Literal["done"] | None = None
    message: str = ""
    needs_mending: bool = False

    @property
    def waiting(self) -> str:
        return f"waiting for {self.batches} {'batch' if self.batches == 1 else 'batches'}"

    @property
    def reached_its_limit(self) -> bool:
        lasted, limit = (self.updated - self.started) / 60, self.minutes
        return limit is not None and lasted >= max(limit / 2, limit - _STARTUP_MINUTES)

    @property
    def cause(self) -> Cause | None:
        """Why it failed, given that it is no longer running."""
        if self.ended == "done":
            return None
        if self.ended in (None, "stopped") and self.reached_its_limit:
            return "time"
        return self.ended or "killed"


_ATTEMPTS = TypeAdapter(list[Attempt])


def read_attempts(file: Path) -> list[Attempt]:
    """A file that an older version wrote counts as none."""
    try:
        return _ATTEMPTS.validate_json(file.read_bytes())
    except (FileNotFoundError, ValueError):
        return []


def write_attempts(file: Path, attempts: list[Attempt]) -> None:
    write_text(file, _ATTEMPTS.dump_json(attempts, indent=1).decode())


def attempts_before(file: Path, number: int) -> list[Attempt]:
    return [it for it in read_attempts(file) if it.number < number]


def log_tail(log: Path) -> str:
    if not log.is_file():
        return ""
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - _LOG_TAIL))
        return file.read().decode(errors="replace")


def needs_mending(error: BaseException, log: Path) -> bool:
    """Whether it lies in the config or the installation, and so would come again."""
    if isinstance(error, UserError | ImportError) and not _ENGINE_DIED.search(str(error)):
        return True
    return bool(_WRONG_SETUP.search(f"{error}\n{log_tail(log)}"))


def cause_of(error: BaseException, log: Path) -> Cause:
    """What an engine's other processes met stands only in the log."""
    if isinstance(error, SystemExit | KeyboardInterrupt):
        return "stopped"
    text = f"{type(error).__name__}: {error}{log_tail(log)}"
    if _GPU_MEMORY.search(text):
        return "gpu_memory"
    if _HOST_MEMORY.search(text):
        return "host_memory"
    if _WORKER_KILLED.search(text):  # the engine outlives one of its workers, and logs a traceback
        return "killed"
    return "killed" if _ENGINE_DIED.search(text) and "Traceback" not in text else "error"
