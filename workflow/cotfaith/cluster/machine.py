"""The GPUs of this machine, found without importing torch, and shared out among its jobs."""

import fcntl
import logging
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from cotfaith.cluster.environment import variables
from cotfaith.cluster.sizing import Need, Placement, best, candidates
from cotfaith.errors import UserError

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LocalGpu:
    """`memory_gb` and `capability` are 0 where the driver does not tell."""

    uuid: str
    name: str
    memory_gb: float
    bf16: bool
    capability: float = 0


@dataclass(frozen=True)
class _Card:
    memory_gb: float
    per_node: int
    bf16: bool
    price: float = 1


@cache
def local_gpus() -> tuple[LocalGpu, ...]:
    """Those that CUDA_VISIBLE_DEVICES leaves, in its order."""
    if not shutil.which("nvidia-smi"):
        return ()
    query = [
        "--query-gpu=index,uuid,name,memory.total,compute_cap",
        "--format=csv,noheader,nounits",
    ]
    listed = subprocess.run(["nvidia-smi", *query], capture_output=True, text=True, check=False)
    gpus = {}
    for line in listed.stdout.splitlines() if listed.returncode == 0 else ():
        index, uuid, name, memory, capability = line.split(", ")
        gigabytes = float(memory) / 1024 if memory.isdecimal() else 0.0
        level = float(capability)
        gpus[index] = gpus[uuid] = LocalGpu(uuid, name, gigabytes, level >= 8, level)
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    if visible and visible.startswith("MIG-"):  # CUDA uses only the first slice
        return (LocalGpu(visible.split(",")[0], "MIG slice", 0, bf16=True),)
    names = gpus if visible is None else [name.strip() for name in visible.split(",")]
    return tuple(dict.fromkeys(gpus[name] for name in names if name in gpus))


def place_locally(need: Need) -> Placement:
    """Never refuses: the store may hold all that the run asks of a model too large to run here."""
    gpus, given = local_gpus(), need.settings.gpus
    if given == 0 or not gpus:
        return Placement(need)
    card = _Card(min(it.memory_gb for it in gpus), len(gpus), all(it.bf16 for it in gpus))
    options = list(candidates(need, {gpus[0].name: card})) if card.memory_gb else []
    return best(options) if options else Placement(need, gpus[0].name, card, given or 1)


def _take_free(count: int, locks: ExitStack) -> list[str]:
    folder = Path(tempfile.gettempdir(), f"cotfaith-gpus-{os.getuid()}")
    folder.mkdir(exist_ok=True)
    taken: list[str] = []
    for gpu in local_gpus():
        if len(taken) < count:
            try:
                lock = locks.enter_context((folder / gpu.uuid.replace("/", "-")).open("w"))
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            taken.append(gpu.uuid)
    return taken


@contextmanager
def claim_gpus(count: int) -> Iterator[list[LocalGpu]]:
    """Show the block `count` GPUs that no other job of this user holds, waiting if need be.

    The kernel drops the locks when a process ends, however it ends.
    """
    if count > len(local_gpus()):
        raise UserError(f"'gpus' is {count}, but this machine has {len(local_gpus())}")
    waiting = False
    while True:
        with ExitStack() as locks:
            if len(taken := _take_free(count, locks)) == count:
                with variables(CUDA_VISIBLE_DEVICES=",".join(taken)):
                    yield [gpu for gpu in local_gpus() if gpu.uuid in taken]
                return
        if not waiting:
            _log.info("Waiting for %d GPUs that other jobs hold.", count)
        waiting = True
        time.sleep(1)
