"""An edit or scorer from a notebook or script, written out as a plugin that needs neither."""

import ast
import inspect
import re
import symtable
import sys
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from types import FunctionType, ModuleType

import cotfaith
from cotfaith.config.plugins import Plugin
from cotfaith.errors import UserError


def _free_names(table: symtable.SymbolTable) -> Iterator[str]:
    yield from (
        it.get_name() for it in table.get_symbols() if it.is_global() and it.is_referenced()
    )
    for child in table.get_children():
        yield from _free_names(child)


def _literal(value: object) -> str | None:
    if isinstance(value, re.Pattern):
        return f"__import__('re').compile({value.pattern!r}, {value.flags})"
    with suppress(ValueError, SyntaxError):
        if type(ast.literal_eval(repr(value))) is type(value):
            return repr(value)
    return None


def _imported(name: str, value: object) -> str | None:
    """The statement that imports `value` as `name`, unless the notebook defined it."""
    if isinstance(value, ModuleType):
        return f"import {value.__name__} as {name}".removesuffix(f" as {value.__name__}")
    own_name = getattr(value, "__name__", "")
    for module in (cotfaith.__name__, getattr(value, "__module__", "__main__")):
        if module != "__main__" and getattr(sys.modules.get(module), own_name, None) is value:
            return f"from {module} import {own_name} as {name}".removesuffix(f" as {own_name}")
    return None


def _check_defaults(function: FunctionType, source: str, known: dict[str, object]) -> None:
    """A default keeps the value that it had at the `def`. The frozen copy would take today's."""
    definition = ast.parse(source).body[0]
    if isinstance(definition, ast.FunctionDef):
        written = [*definition.args.defaults, *filter(None, definition.args.kw_defaults)]
        kept = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
        for expression, value in zip(map(ast.unparse, written), kept, strict=True):
            with suppress(NameError):
                if eval(expression, dict(known)) == value:
                    continue
            raise UserError(
                f"the default {expression} of {function.__name__} has changed since it was "
                "defined. Write its value there, or run that cell again"
            )


def _statements(function: FunctionType, done: set[str]) -> Iterator[str]:
    """The function's source, after that of all it refers to."""
    try:
        source = textwrap.dedent(inspect.getsource(function))
    except OSError:
        raise UserError(
            f"the source of {function.__name__} cannot be found. Define it in a notebook or a file"
        ) from None
    if len(done) > 1 and "study" in vars(function):  # another edit, which is only a helper here
        source = source[re.search(r"(?m)^def ", source).start() :]  # type: ignore[union-attr]
    known = function.__globals__ | dict(inspect.getclosurevars(function).nonlocals)
    for name in _free_names(symtable.symtable(source, "edit", "exec")):
        if name in done or name not in known:
            continue
        done.add(name)
        value = known[name]
        is_beside = isinstance(value, FunctionType) and value.__globals__ is function.__globals__
        if is_beside and value.__name__ == name:
            yield from _statements(value, done)
        elif literal := _literal(value):
            yield f"{name} = {literal}\n"
        elif not is_beside and (statement := _imported(name, value)):
            yield f"{statement}\n"
        else:
            raise UserError(
                f"{function.__name__} uses '{name}', a {type(value).__name__}, which cannot be "
                "written into the run's snapshot. Use imports, functions and plain values, or put "
                "the function in a file under 'plugins'"
            )
    _check_defaults(function, source, known)
    yield f"\n\n{source}\n"


def as_plugin(function: FunctionType) -> Plugin:
    text = "".join(_statements(function, {function.__name__})).strip()
    return Plugin(path=f"notebook/{function.__name__}.py", text=text + "\n")
