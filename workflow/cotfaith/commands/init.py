"""`cotfaith init`: the two files that a new project needs, and their schemas for editors."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from cotfaith.errors import UserError, suggestion
from cotfaith.home import HOME

_SHIPPED = HOME / "config"


def write_starting_files(folder: Path, preset: str | None) -> Iterator[str]:
    """Yield what to tell the user. Only the schemas are replaced, so that they follow a release."""
    presets = {path.stem for path in _SHIPPED.glob("*.yaml")} - {"config", "cluster"}
    if preset and preset not in presets:
        raise UserError(f"unknown preset '{preset}'. {suggestion(preset, presets)}")
    config = folder / "config" / f"{preset or 'config'}.yaml"
    schemas = config.with_name("schemas")
    config.parent.mkdir(parents=True, exist_ok=True)
    schemas.mkdir(exist_ok=True)
    for schema in (_SHIPPED / "schemas").glob("*.json"):
        (schemas / schema.name).write_bytes(schema.read_bytes())
    for path in (config, config.with_name("cluster.yaml")):
        if path.exists():
            yield f"Kept {path}, which exists."
        else:
            shutil.copyfile(_SHIPPED / path.name, path)
            yield f"Wrote {path}."
    yield f"Next, in {folder.resolve()}: cotfaith run {config.relative_to(folder)}"
