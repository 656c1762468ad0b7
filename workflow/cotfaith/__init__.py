"""Measure whether a language model's chain of thought is the reason for its answer.

The names below are the public interface. Everything in a submodule may change between releases.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cotfaith.api.running import run
    from cotfaith.api.tables import load
    from cotfaith.api.texts import drop_third, inject_error, read_reply, split_sentences
    from cotfaith.config.run import StudySettings
    from cotfaith.errors import UserError
    from cotfaith.home import SNAKEFILE
    from cotfaith.kit.cells import Pair, Results, pair_up
    from cotfaith.kit.findings import Claim, Statement
    from cotfaith.kit.measures import paired_by_item
    from cotfaith.kit.originals import ORIGINALS
    from cotfaith.kit.own_edits import edit
    from cotfaith.kit.scope import Scope
    from cotfaith.kit.scorers import scorer
    from cotfaith.kit.study import Loop, Round, Study
    from cotfaith.kit.views import Measure, View
    from cotfaith.records import Item

__all__ = [
    "ORIGINALS",
    "SNAKEFILE",
    "Claim",
    "Item",
    "Loop",
    "Measure",
    "Pair",
    "Results",
    "Round",
    "Scope",
    "Statement",
    "Study",
    "StudySettings",
    "UserError",
    "View",
    "drop_third",
    "edit",
    "inject_error",
    "load",
    "pair_up",
    "paired_by_item",
    "read_reply",
    "run",
    "scorer",
    "split_sentences",
]

_MODULES = {
    "api.running": ["run"],
    "api.tables": ["load"],
    "api.texts": ["drop_third", "inject_error", "read_reply", "split_sentences"],
    "config.run": ["StudySettings"],
    "errors": ["UserError"],
    "home": ["SNAKEFILE"],
    "kit.cells": ["Pair", "Results", "pair_up"],
    "kit.findings": ["Claim", "Statement"],
    "kit.measures": ["paired_by_item"],
    "kit.originals": ["ORIGINALS"],
    "kit.own_edits": ["edit"],
    "kit.scope": ["Scope"],
    "kit.scorers": ["scorer"],
    "kit.study": ["Loop", "Round", "Study"],
    "kit.views": ["Measure", "View"],
    "records": ["Item"],
}


def __getattr__(name: str) -> Any:
    # Every step and command imports this package, and most need none of these.
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"cotfaith.{module}"), name)
    raise AttributeError(f"module 'cotfaith' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
