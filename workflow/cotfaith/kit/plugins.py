"""Running a user's Python file, and telling them where it failed."""

import linecache
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from types import FrameType, FunctionType, ModuleType
from typing import Any

from cotfaith.config.plugins import Plugin
from cotfaith.errors import UserError
from cotfaith.hashing import digest
from cotfaith.kit.cells import Pair
from cotfaith.kit.study import Study
from cotfaith.records import Item, Response

# A plugin's module has this global. By it, a traceback shows which frames are the user's.
MARK = "__cotfaith_plugin__"


def _item_in(frame: FrameType) -> str:
    for value in frame.f_locals.values():
        it = value.after if isinstance(value, Pair) else value
        if isinstance(it, Item | Response):
            name = it.id if isinstance(it, Item) else it.item
            return f" on item '{name}' of {it.dataset} ({it.language})"
    return ""


@contextmanager
def blaming_plugins() -> Iterator[None]:
    """Turn an error that came through a plugin into a message with its file, line and item."""
    try:
        yield
    except UserError:
        raise
    except (Exception, SystemExit) as error:
        frames = list(traceback.walk_tb(error.__traceback__))
        own = [it for it in reversed(frames) if MARK in it[0].f_globals]
        if not own:
            raise
        (frame, line), path = own[0], own[0][0].f_code.co_filename
        item = next(filter(None, (_item_in(it) for it, _ in own)), "")
        raise UserError(
            f"{path}, line {line}, in {frame.f_code.co_name}{item}: "
            f"{type(error).__name__}: {error}\n    {linecache.getline(path, line).strip()}"
        ) from error


@cache
def _module(plugin: Plugin) -> ModuleType:
    path, text = plugin.path, plugin.text or ""
    try:
        code = compile(text, path, "exec", dont_inherit=True)
    except SyntaxError as error:
        raise UserError(f"{path}, line {error.lineno}: {error.msg}") from None
    # Tracebacks then show the frozen text, and not the file as it is by now.
    linecache.cache[path] = len(text), None, text.splitlines(keepends=True), path
    module = ModuleType(f"cotfaith_plugin_{digest(path, text, length=8)}")
    vars(module).update({MARK: True, "__file__": path})
    sys.modules[module.__name__] = module  # dataclasses and pydantic look a class's module up
    with blaming_plugins():
        exec(code, vars(module))
    return module


def names_defined(plugin: Plugin) -> dict[str, Any]:
    """This runs the plugin, once in a process."""
    return vars(_module(plugin))


def studies_defined(plugin: Plugin) -> list[Study[Any]]:
    """Its `Study` objects and its edits."""
    found = (
        vars(it).get("study") if isinstance(it, FunctionType) else it
        for it in names_defined(plugin).values()
    )
    return list({id(it): it for it in found if isinstance(it, Study)}.values())
