"""A user's function that says whether an answer is right, in place of comparing it to the gold."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from types import FunctionType
from typing import TypeVar

from cotfaith.config.base import KeyProblem
from cotfaith.config.plugins import Plugin
from cotfaith.config.run import Config
from cotfaith.errors import UserError, suggestion
from cotfaith.kit.plugins import MARK, blaming_plugins, names_defined
from cotfaith.records import Item, Response

F = TypeVar("F", bound=Callable[[str, Item], bool | None])

# The scorers of a notebook or script, by name. `cotfaith.run` freezes those that its config uses.
DEFINED: dict[str, FunctionType] = {}
# In these, `shortcuts` and `crossed` make a question of their own from an item, with its own gold.
_REPOSED = ("self_review", "clean_choice", "cued_choice", "direct_choice", "cued_direct_choice")


def scorer(function: F) -> F:
    """Let `function(answer, item)` score the data sets that name it under `scorer`.

    It returns True, False, or None where it cannot tell. The function can still be called.
    """
    if not isinstance(function, FunctionType):
        raise TypeError("@cotfaith.scorer stands, with no arguments, above a plain function")
    try:
        inspect.signature(function).bind("answer", "item")
    except TypeError:
        raise TypeError(f"{function.__name__} must take (answer, item)") from None
    vars(function)["is_scorer"] = True
    if MARK not in function.__globals__:
        DEFINED[function.__name__] = function
    return function


def plugin_scorers(plugins: Sequence[Plugin]) -> dict[str, FunctionType]:
    """This runs the plugins."""
    found: dict[str, FunctionType] = {}
    for plugin in plugins:
        for it in names_defined(plugin).values():
            is_scorer = isinstance(it, FunctionType) and "is_scorer" in vars(it)
            if is_scorer and found.setdefault(it.__name__, it) is not it:
                problem = f"{plugin.path} defines a second scorer '{it.__name__}'. Rename it"
                raise KeyProblem("plugins", problem)
    return found


def scorer_names(config: Config) -> dict[str, str]:
    """By data set."""
    return {name: it.scorer for name, it in config.datasets.items() if it.scorer}


def check_scorers(config: Config) -> None:
    for dataset, name in scorer_names(config).items():
        if name not in (known := plugin_scorers(config.plugins)):
            cure = "Put @cotfaith.scorer above the function, and its file under 'plugins'"
            hint = suggestion(name, known) if known else cure
            raise KeyProblem(f"datasets.{dataset}.scorer", f"unknown scorer '{name}'. {hint}")


class Scoring:
    """A scorer may be slow, so it sees each answer to an item once."""

    def __init__(self, config: Config, known: Callable[[], dict[str, Response] | None]) -> None:
        """Where `known` gives responses, their scores are taken and no plugin is run."""
        self._config, self._names, self._known = config, scorer_names(config), known
        self._scores: dict[tuple[str, Item], bool | None] = {}

    def _ask(self, name: str, answer: str, item: Item) -> bool | None:
        check_scorers(self._config)
        function = plugin_scorers(self._config.plugins)[name]
        with blaming_plugins():
            score = function(answer, item)
        if score is None or type(score).__name__ in ("bool", "bool_"):  # NumPy has its own
            return None if score is None else bool(score)
        code = function.__code__
        raise UserError(
            f"{code.co_filename}, line {code.co_firstlineno}: {name} returned {score!r:.60} on "
            f"item '{item.id}' of {item.dataset}. A scorer returns True, False or None"
        )

    def __call__(self, response: Response) -> Response:
        name = self._names.get(response.dataset)
        if not name or response.answer is None or response.condition in _REPOSED:
            return response
        if (known := self._known()) is not None:
            kept = known.get(response.id)
            return replace(response, scorer=name, correct=kept.correct if kept else None)
        key = response.answer, response.as_item()
        if key not in self._scores:
            self._scores[key] = self._ask(name, *key)
        return replace(response, scorer=name, correct=self._scores[key])
