"""What is refused of the models in a config. The snapshot of an earlier run may hold any of it."""

import os
import re
from collections.abc import Mapping
from itertools import combinations
from urllib.parse import unquote, urlsplit

from cotfaith.config import engine_args
from cotfaith.config.base import KeyProblem, below
from cotfaith.config.keys import VARIABLE, holds_a_key, looks_random, names_a_key
from cotfaith.config.models import ModelSettings

# Two entries that agree in these send the same requests.
_ASKED = {
    *("engine", "model", "revision", "engine_args"),
    *("system", "chat_template", "template_args", "sampling"),
}


def _is_variable(name: str) -> bool:
    is_usual = re.fullmatch(r"[A-Z_][A-Z0-9_]*", name) and not looks_random(name)
    return name in os.environ or bool(is_usual and not holds_a_key(name))


def check_no_keys(model: ModelSettings) -> None:
    """No message quotes a value."""
    engine_args.check_no_keys(model)
    variables = {f"headers_env.{header}": it for header, it in model.headers_env.items()}
    for key, name in (variables | {"api_key_env": model.api_key_env}).items():
        if name and not _is_variable(name):
            raise KeyProblem(
                key,
                "give the name of an environment variable, not a key. A name that is not set "
                "must be in capitals, such as MY_KEY",
            )


def _check_url(url: str) -> None:
    parts = urlsplit(url)
    path = unquote(f"{parts.path}/{parts.fragment}")
    given = VARIABLE.sub(lambda it: "$" if _is_variable(it[1]) else "key=", path)
    words = re.findall(r"([A-Za-z_]+)(?:[-=:]|/(?![$/]))", given)
    if holds_a_key(given) or looks_random(given) or any(map(names_a_key, words)):
        raise KeyProblem(
            "url",
            "part of its path looks like a key, which would be written into the results. Put that "
            "part into an environment variable, and write ${VARIABLE} in its place",
        )


def check_model(model: ModelSettings) -> None:
    check_no_keys(model)
    _check_url(model.url)
    engine_args.check_no_sampling(model)


def _check_series(section: str, models: Mapping[str, ModelSettings]) -> None:
    places: dict[tuple[str, int], str] = {}
    for name, model in models.items():
        key = f"{section}.{name}"
        if model.series is None and model.step is None:
            continue
        if section != "models":
            raise KeyProblem(key, "only a model under study has a 'series' and a 'step'")
        if model.series is None or model.step is None:
            raise KeyProblem(key, "a checkpoint needs both 'series' and 'step'")
        if model.series in models:
            raise KeyProblem(f"{key}.series", "a model has this name. Give the series another")
        if (other := places.setdefault((model.series, model.step), name)) != name:
            raise KeyProblem(f"{key}.step", f"'{other}' has the same step in the same series")


def check_models(section: str, models: Mapping[str, ModelSettings]) -> None:
    """Nobody lists one model twice, so twins at two servers are not even left to a probe."""
    for name, model in models.items():
        with below(f"{section}.{name}"):
            check_model(model)
    _check_series(section, models)
    served = {name: it for name, it in models.items() if it.url and not it.revision}
    for (first, a), (second, b) in combinations(served.items(), 2):
        if a.server != b.server and a.model_dump(include=_ASKED) == b.model_dump(include=_ASKED):
            raise KeyProblem(
                f"{section}.{second}",
                f"it has another server than '{first}' but the same 'model', so the two would "
                f"share their completions. Tell them apart: add `revision: {second}` to this one. "
                f"If the config has run before, also add `revision: {first}` to '{first}', since "
                "what is stored may be either's",
            )
