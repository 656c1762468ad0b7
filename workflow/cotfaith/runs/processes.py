"""Whether a process that left a note still lives. Its number alone may have gone to another."""

import os
import platform
from dataclasses import dataclass
from pathlib import Path

# The variable in which a controller names itself to the jobs that it starts on its own machine.
CONTROLLER = "COTFAITH_CONTROLLER"
# Set where the controller shows one line of progress, so that a step keeps its own to its log.
SHOWS_PROGRESS = "COTFAITH_PROGRESS"


def _birth(pid: int) -> str:
    """The machine's boot, our namespace of process numbers, and the tick at which `pid` began.

    It is empty where there is no /proc.
    """
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        space = Path("/proc/self/ns/pid").stat().st_ino
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].decode().split()
    except OSError:
        return ""
    # A killed process stays in the table until its parent asks after it.
    return f"{boot}/{space}/{'ended' if fields[0] == 'Z' else fields[19]}"


@dataclass(frozen=True)
class Process:
    host: str
    pid: int
    birth: str = ""

    @classmethod
    def own(cls) -> "Process":
        return cls(platform.node(), os.getpid(), _birth(os.getpid()))

    @classmethod
    def from_word(cls, word: str) -> "Process":
        host, pid, birth = word.rsplit(",", 2)
        return cls(host, int(pid), birth)

    @property
    def word(self) -> str:
        return f"{self.host},{self.pid},{self.birth}"

    def __str__(self) -> str:
        return f"process {self.pid} on {self.host}"

    def lives(self) -> bool | None:
        """None where that cannot be told from here, as on another host or in another container."""
        own = Process.own()
        if self.host != own.host or (self.birth and not own.birth):
            return None
        if self.birth:
            (boot, space, _), (own_boot, own_space, _) = self.birth.split("/"), own.birth.split("/")
            if boot != own_boot:
                return False
            if space != own_space:
                return None
        try:
            os.kill(self.pid, 0)
        except ProcessLookupError:
            return False
        except PermissionError:  # another user's
            pass
        now = _birth(self.pid)
        return now == self.birth if now and self.birth else None
