"""Paths that mean the same on another machine, and tell nothing of this one.

A path within the project's folder stays as it is. Any other becomes `external/DIGEST/NAME`.
"""

import re
from collections.abc import Callable, Mapping
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import urlsplit

from cotfaith.config.keys import VARIABLE
from cotfaith.config.models import LOCAL_ENGINES
from cotfaith.config.run import Config
from cotfaith.hashing import digest

_PATH_KEYS = {"store", "cluster", "language_id", "labels", "path", "recorded", "plugins", "rubric"}
_CHECKPOINT_KEYS = {"model", "adapter", "tokenizer", "encoder", "multilingual_encoder"}
# Their keys and texts are the user's own, and `/no_think` is no path.
_FREE_FORM = {"languages", "tasks", "columns", "template_args", "engine_args"}
_USUAL_IN_URL = re.compile(r"(v\d\w{0,6}|api|openai|anthropic|inference|language|translate)?")


def is_inside(name: str) -> bool:
    """Whether `name`, joined to any folder, stays in it."""
    return bool(name) and not re.search(r"^[/~]|\0|(^|/)\.\.(/|$)", name)


def _base(pattern: str) -> PurePosixPath:
    """The folder that holds all that `pattern` can match."""
    return next(it for it in PurePosixPath(pattern).parents if not re.search(r"[*{]", str(it)))


def portable(pattern: str, match: Path | None = None) -> str:
    """For a path as a config gives it, or for one `match` of its `*` and `{language}`."""
    if not pattern or is_inside(pattern):
        return match.as_posix() if match else pattern
    if not PurePosixPath(pattern).parents or not pattern.strip("./~"):
        return f"external/{digest(pattern, length=8)}"
    base = _base(pattern)
    rest = (match or Path(pattern).expanduser()).relative_to(Path(base).expanduser())
    return f"external/{digest(str(base), length=8)}/{rest.as_posix()}"


def portable_url(url: str) -> str:
    """A path of the user's own may be a key that does not look like one."""
    parts = urlsplit(url)
    steps = VARIABLE.sub("", parts.path).split("/")
    if not parts.fragment and all(map(_USUAL_IN_URL.fullmatch, steps)):
        return url
    return f"{parts.scheme}://{parts.netloc}/${{SERVER_PATH}}"


def with_paths(settings: Any, change: Callable[[str], str] = portable) -> Any:
    """A config as plain values, or one model's settings, with `change` made to each path."""
    if not isinstance(settings, Mapping):
        return settings
    keys = _PATH_KEYS | _CHECKPOINT_KEYS
    if settings.get("engine") not in LOCAL_ENGINES:
        keys -= {"model"}  # a server's name for it, and part of its address

    def changed(key: str, value: Any) -> Any:
        if key in keys and isinstance(value, str):
            return change(value)
        if key in keys and isinstance(value, list):
            return [changed(key, it) for it in value]
        # A model or a data set may itself be called `tasks`.
        is_entry = isinstance(value, Mapping) and ("recorded" in value or "hub" in value)
        return value if key in _FREE_FORM and not is_entry else with_paths(value, change)

    return {key: changed(key, value) for key, value in settings.items()}


def dataset_files(config: Config, dataset: str) -> dict[str, Path]:
    settings = config.datasets[dataset]
    return {
        portable(source.path, path): path
        for source in (settings, settings.fewshot)
        if source and source.path
        for language in config.languages_of(dataset)
        for path in source.files(language)
    }


def answer_files(config: Config) -> dict[str, Path]:
    """Recorded responses and labels. A run keeps no raw copy of these."""
    recorded = [it.recorded for name, it in config.models.items() if config.studies_of(name)]
    labels = [it.path for it in config.labels]
    paths = {it: Path(it).expanduser() for it in filter(None, [*recorded, *labels])}
    return {portable(given, path): path for given, path in paths.items()}


def data_files(config: Config) -> dict[str, Path]:
    """All of the user's files that a run reads, by their portable paths."""
    files = answer_files(config)
    for dataset in config.datasets:
        files |= dataset_files(config, dataset)
    return files
