"""`make reference`: the tables of config/README.md and the schemas, from the keys' descriptions."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import yaml
from pydantic.fields import FieldInfo

from cotfaith.commands.schemas import cluster_schema, config_schema
from cotfaith.config.base import Section
from cotfaith.config.cluster import Cluster, GpuPartition, Partition
from cotfaith.config.datasets import DatasetSettings
from cotfaith.config.models import ModelSettings
from cotfaith.config.plugins import Plugin
from cotfaith.config.properties import KNOWN_PROPERTY, Property
from cotfaith.config.run import Settings, StudySettings
from cotfaith.config.sampling import Sampling, SamplingOverride
from cotfaith.home import HOME
from cotfaith.studies.registry import BUILT_IN
from cotfaith.studies.rubric import RubricSettings

Row = tuple[str, ...]

_TABLE = re.compile(r"<!-- keys: (\w+) -->\n(?:\|.*\n)*")
_OWN_TABLE: dict[str, type[Section]] = {
    "top": Settings,
    "model": ModelSettings,
    "dataset": DatasetSettings,
    "compare": Property,
    "sampling": SamplingOverride,
    "study": StudySettings,
    "cluster": Cluster,
    "partition": Partition,
    "gpu": GpuPartition,
}
# The loader supplies these defaults, so the classes do not have them.
_SUPPLIED: dict[type[Section], dict[str, Any]] = {
    Settings: {"name": None},
    SamplingOverride: asdict(Sampling()),
}


def _parts(annotation: Any) -> Iterator[Any]:
    yield annotation
    for it in get_args(annotation):
        yield from _parts(it)


def _default(value: Any) -> str:
    if isinstance(value, Section) or value in (None, "", (), {}):
        return ""
    text = yaml.safe_dump([value], default_flow_style=True, width=1000).strip()[1:-1]
    return f"`{text}`"


def _meaning(field: FieldInfo, default: str) -> str:
    """The description, and the choices unless it or the default names them all."""
    text = field.description or ""
    parts = _parts(field.annotation)
    choices = [it for part in parts if get_origin(part) is Literal for it in get_args(part)]
    if all(f"`{it}`" in text or re.search(rf"\b{it}\b", default) for it in choices):
        return text
    *first, last = (f"`{it}`" for it in choices)
    verb = "The names are" if get_origin(field.annotation) is dict else "The choices are"
    return f"{text} {verb} {', '.join(first)} and {last}."


def _rows(section: type[Section], prefix: str = "") -> Iterator[Row]:
    """A section within it that has no table of its own follows with dotted keys."""
    supplied = _SUPPLIED.get(section, {})
    for key, field in section.model_fields.items():
        is_required = field.is_required() and key not in supplied
        default = "required" if is_required else _default(supplied.get(key, field.default))
        yield f"`{prefix}{key}`", default, _meaning(field, default)
        for inner in _parts(field.annotation):
            is_section = isinstance(inner, type) and issubclass(inner, Section)
            # A user gives a plugin as its path, and `hub_by_language` repeats the keys of `hub`.
            is_shown = (
                inner in (*_OWN_TABLE.values(), Plugin) or get_origin(field.annotation) is dict
            )
            if is_section and not is_shown:
                yield from _rows(inner, f"{prefix}{key}.")


def _added(section: type[Section], base: type[Section]) -> list[Row]:
    return [row for row in _rows(section) if row not in [*_rows(base)]]


def _study_rows() -> list[Row]:
    """Studies that have the same key share its row."""
    classes = {f"`{name}`": it.settings for name, it in BUILT_IN.items()}
    owners: dict[Row, list[str]] = {}
    for name, settings in (classes | {"a rubric": RubricSettings}).items():
        for row in _added(settings, StudySettings):
            owners.setdefault(row, []).append(name)
    return [(", ".join(names), *row) for row, names in owners.items()]


def _table(marker: re.Match[str]) -> str:
    name, head = marker[1], ["Key", "Default", "Meaning"]
    if name == "studies":
        head, rows = ["Study", *head], _study_rows()
    elif name == "gpu":
        rows = _added(GpuPartition, Partition)
    elif name == "compare":
        rows = [("`property`", "", KNOWN_PROPERTY), *_rows(Property)]
    else:
        rows = list(_rows(_OWN_TABLE[name]))
    lines = (f"| {' | '.join(row)} |\n" for row in (head, ["---"] * len(head), *rows))
    return f"<!-- keys: {name} -->\n{''.join(lines)}"


def generated() -> dict[Path, str]:
    """Each file with the text that it should have. The README's prose is kept."""
    folder = HOME / "config"
    readme = folder / "README.md"
    schemas = {"config": config_schema(), "cluster": cluster_schema()}
    return {readme: _TABLE.sub(_table, readme.read_text(encoding="utf-8"))} | {
        folder / "schemas" / f"{name}.json": json.dumps(it, indent=2) + "\n"
        for name, it in schemas.items()
    }


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
