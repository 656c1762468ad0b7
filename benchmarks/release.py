"""Release 0.1.0, against which several targets are set."""

import subprocess
import tarfile
from pathlib import Path

from benchmarks.figures import REPOSITORY, Bench
from cotfaith.errors import UserError

COMMIT = "2862fff"


def release(bench: Bench) -> Path:
    """Its files, unpacked from this repository's history. Its package is under `workflow`."""
    folder, archive = bench.scratch / "release", bench.scratch / "release.tar"
    if not folder.exists():
        command = ["git", "archive", "--output", str(archive), COMMIT]
        done = subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True, check=False)
        if done.returncode:
            raise UserError(f"this benchmark needs a clone with commit {COMMIT}: {done.stderr}")
        with tarfile.open(archive) as files:
            files.extractall(folder, filter="data")
    return folder
