"""What vLLM compiled in one job, kept for the next.

A job that may run beside others compiles in a folder of its own. That folder is filled from an
archive before vLLM starts, and replaces the archive afterwards. So no job reads what another is
writing, and the thousands of files take one inode. The archives hold code, so they lie in the
user's own cache and not in the store, which others may write to.
"""

import json
import logging
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from cotfaith.errors import Unwritable
from cotfaith.files import replacing

# Names the job's own folder, which has one folder for each cache, named for its variable.
JOB_CACHES = "COTFAITH_JOB_CACHES"
# The rest describes one node, such as which GPUs reach each other, or is tied to its path.
_KEPT = (
    "vllm_cache_root/modelinfos",
    "vllm_cache_root/torch_compile_cache",
    "vllm_cache_root/deep_gemm",
    "torchinductor_cache_dir",
    "triton_cache_dir",
)
_MOST_BYTES = 1 << 30
_log = logging.getLogger(__name__)


def _files(folder: Path) -> set[Path]:
    return {it for kept in _KEPT for it in (folder / kept).rglob("*") if it.is_file()}


def _unpack(archive: Path, folder: Path) -> None:
    try:
        with ZipFile(archive) as packed:
            packed.extractall(folder)
        # Triton lists the files of a kernel by their whole paths.
        for listing in folder.rglob("__grp__*.json"):
            names = json.loads(listing.read_text())["child_paths"]
            paths = {name: str(listing.with_name(name)) for name in names}
            listing.write_text(json.dumps({"child_paths": paths}))
    except (OSError, EOFError, ValueError, KeyError, BadZipFile, zlib.error):
        for kept in _KEPT:
            shutil.rmtree(folder / kept, ignore_errors=True)


def _pack(folder: Path, archive: Path) -> None:
    with (
        replacing(archive) as scratch,
        ZipFile(scratch, "w", ZIP_DEFLATED, compresslevel=1) as packed,
    ):
        for file in _files(folder):
            packed.write(file, file.relative_to(folder))


def _drop_least_used(archives: Path) -> None:
    """The newest stays, whatever its size. What a killed job left half written goes in its turn."""
    newest, *others = sorted(archives.iterdir(), key=lambda it: -it.stat().st_mtime_ns)
    size = newest.stat().st_size
    for archive in others:
        size += archive.stat().st_size
        if size > _MOST_BYTES:
            archive.unlink()


@contextmanager
def warm_start(key: str) -> Iterator[None]:
    """Starts with one `key` share an archive. vLLM itself checks that what it finds there fits."""
    if JOB_CACHES not in os.environ:
        yield
        return
    folder = Path(os.environ[JOB_CACHES])
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    archive = home / "cotfaith" / "compiled" / f"{key}.zip"
    _unpack(archive, folder)
    unpacked = {it: it.stat().st_mtime_ns for it in _files(folder)}
    try:
        yield
    except Exception:
        with suppress(OSError):  # in case it was the cause, the next attempt starts cold
            archive.unlink()
        raise
    try:
        if any(unpacked.get(it) != it.stat().st_mtime_ns for it in _files(folder)):
            _pack(folder, archive)
            _drop_least_used(archive.parent)
        elif unpacked:
            os.utime(archive)
    except (OSError, Unwritable) as error:
        _log.info("What vLLM compiled is not kept for later jobs: %s", error)
