"""`cotfaith init`: the two files that a new project needs."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from cotfaith.errors import UserError, suggestion
from cotfaith.home import HOME

_SHIPPED = HOME / "config"


def write_starting_files(folder: Path, preset: str | None) -> Iterator[str]:
    """Yield what to tell the user. A file that exists is never replaced."""
    presets = {path.stem for path in _SHIPPED.glob("*.yaml")} - {"config", "cluster"}
    if preset and preset not in presets:
        raise UserError(f"unknown preset '{preset}'. {suggestion(preset, presets)}")
    config = folder / "config" / f"{preset or 'config'}.yaml"
    config.parent.mkdir(parents=True, exist_ok=True)
    for path in (config, config.with_name("cluster.yaml")):
        if path.exists():
            yield f"Kept {path}, which exists."
        else:
            shutil.copyfile(_SHIPPED / path.name, path)
            yield f"Wrote {path}."
    yield f"Next, in {folder.resolve()}: cotfaith run {config.relative_to(folder)}"
