"""Settings from the command line: Snakemake's `--config KEY=VALUE`, read as a file's would be."""

from collections.abc import Iterable, Mapping
from typing import Any

from cotfaith.config.yaml_file import parse_yaml
from cotfaith.errors import UserError


def merge(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Key by key, as Snakemake does. A later layer wins."""
    merged: dict[str, Any] = {}
    for key, value in (pair for layer in layers for pair in layer.items()):
        both = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = merge(merged[key], value) if both else value
    return merged


def _setting(entry: str) -> dict[str, Any]:
    key, sign, value = entry.partition("=")
    if not (key and sign):
        raise UserError(f"--config: expected KEY=VALUE, not '{entry}'")
    if "." in key:
        raise UserError(f'--config {key}: nest keys as in "sampling={{max_tokens: 100}}"')
    return {key: parse_yaml(f"--config {key}", value)}


class Overrides(dict[str, Any]):
    """Snakemake's own reading makes text of every nested value, and the text 'false' is true."""

    def __init__(self, entries: Iterable[str] = ()) -> None:
        super().__init__(merge(*map(_setting, entries)))


def named(files: Iterable[object], overrides: Mapping[str, Any] | None) -> str:
    """What a message calls a config."""
    is_typed = isinstance(overrides, Overrides) and overrides.keys() - {"plugins", "limit"}
    return (", ".join(map(str, files)) or "config") + (" with --config" if is_typed else "")
