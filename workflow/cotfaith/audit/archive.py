"""The bundle's container: a zip file of a project's folder, with a note of which run it holds."""

import json
import re
import shutil
import zipfile
import zlib
from pathlib import Path

from cotfaith.config.base import NAME_PATTERN
from cotfaith.errors import UserError, refuse_newer
from cotfaith.files import replacing
from cotfaith.runs.paths import BUNDLE_NOTE
from cotfaith.runs.portable import is_inside

FORMAT = 1
LARGEST_BUNDLE = 256 << 30
MOST_FILES = 1_000_000
_LONGEST_NOTE = 1 << 16


def is_bundle(path: Path) -> bool:
    return path.is_file() and (path.suffix == ".zip" or zipfile.is_zipfile(path))


def pack(folder: Path, run: str, archive: Path) -> None:
    """It keeps no dates, owners or modes, so one run always gives the same bytes."""
    note = {"format": FORMAT, "run": run, "audit_with": "cotfaith audit THIS_FILE"}
    (folder / BUNDLE_NOTE).write_text(json.dumps(note, indent=1) + "\n")
    with replacing(archive) as scratch, zipfile.ZipFile(scratch, "w") as file:
        for path in sorted(filter(Path.is_file, folder.rglob("*"))):
            member = zipfile.ZipInfo(path.relative_to(folder).as_posix())
            member.compress_type, member.external_attr = zipfile.ZIP_DEFLATED, 0o100644 << 16
            member.file_size = path.stat().st_size
            with path.open("rb") as source, file.open(member, "w") as target:
                shutil.copyfileobj(source, target)


def unpack(archive: Path, folder: Path) -> Path:
    """Return the run's folder. Only plain files are made, and none outside `folder`."""
    try:
        with zipfile.ZipFile(archive) as file:
            size = sum(it.file_size for it in file.infolist())
            if size > LARGEST_BUNDLE or len(file.infolist()) > MOST_FILES:
                raise ValueError(f"it is over {LARGEST_BUNDLE:,} bytes or {MOST_FILES:,} files")
            with file.open(BUNDLE_NOTE) as member:
                note = json.loads(member.read(_LONGEST_NOTE))
            refuse_newer(archive, note["format"], FORMAT)
            if not re.fullmatch(NAME_PATTERN, note["run"]):
                raise ValueError(f"{note['run']!r} is no name of a run")
            for name in file.namelist():
                if not is_inside(name.replace("~", "_")):
                    raise ValueError(f"{name!r} would lie outside its folder")
            if size > shutil.disk_usage(folder).free:
                raise UserError(f"{archive} does not fit in {folder.parent}. Set TMPDIR")
            file.extractall(folder)
    except (
        *(zipfile.BadZipFile, zlib.error, OSError, EOFError),
        *(KeyError, ValueError, TypeError, RuntimeError),
    ) as error:
        raise UserError(f"{archive} is no sound bundle: {error}") from None
    return folder / "results" / str(note["run"])
