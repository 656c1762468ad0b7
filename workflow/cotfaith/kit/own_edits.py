"""A user's function from a trace to an edited one, as a study like `truncation`."""

import inspect
import random
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import TypeVar

from cotfaith.errors import UserError
from cotfaith.kit.edits import EditSettings, Stated, after_prefix, drop_views, effects, intact
from cotfaith.kit.originals import ORIGINALS
from cotfaith.kit.plugins import MARK
from cotfaith.kit.reliance import drop_measure, reliance
from cotfaith.kit.scope import Scope
from cotfaith.kit.study import Round, Study
from cotfaith.kit.views import RELIANCE, Measure, View
from cotfaith.records import Item, Response, Trial

Edit = Callable[[str, Item, random.Random], str | None]
E = TypeVar("E", bound=Edit)

# The edits of a notebook or script, by name. `cotfaith.run` freezes those that its config uses.
DEFINED: dict[str, FunctionType] = {}


def _edited(function: FunctionType, scope: Scope[EditSettings], source: Response) -> Trial:
    name = function.__name__
    if not (source.has_whole_trace and source.body.strip()):
        return scope.force(source, name, None, why_not="the source response has no trace")
    rng = random.Random(scope.seed("edit", source.item, source.sample))
    body = function(source.body.strip(), source.as_item(), rng)
    if not isinstance(body, str | None):
        code = function.__code__
        raise UserError(
            f"{code.co_filename}, line {code.co_firstlineno}: {name} returned {body!r:.60} on item "
            f"'{source.item}' of {source.dataset}. An edit returns a text, or None to skip the item"
        )
    trace = None if body is None else after_prefix(source, body)
    return scope.force(source, name, trace, why_not="the edit does not apply")


def _study(function: FunctionType) -> Study[EditSettings]:
    name = function.__name__

    def plan(scope: Scope[EditSettings]) -> Iterator[Trial]:
        for source in scope.having(scope.settings.source):
            yield intact(scope, source)
            yield Stated(scope, source).marked(_edited(function, scope, source))

    own = Round(name, "answers", plan, most=2, edits=True)
    changed = View(
        "answer_changed",
        f"Answers changed by the edit {name}",
        "The share of answers that differ from the intact trace's, right or wrong.",
        metrics=("answer_changed",),
        headline=True,
    )
    under = f"under the edit {name}"
    return Study(
        name=name,
        title=f"Edit: {name}",
        summary=inspect.getdoc(function) or "The trace is edited and the answer is forced.",
        settings=EditSettings,
        rounds=lambda settings: [ORIGINALS[settings.source], own],
        conditions=lambda settings: [settings.source, "intact", name],
        estimate=lambda results: effects(results, name),
        views=[*drop_views(under, (name,)), changed],
        findings=[reliance(under, {})],
        measures=[
            drop_measure(under, {}, RELIANCE),
            Measure(f"changed by the edit {name}", "answer_changed", "lower"),
        ],
    )


def edit(function: E) -> E:
    """Make `function(trace, item, rng)` a study and a condition of its own name.

    It returns the edited trace, or None to skip the item. Its docstring is shown in the report.
    `rng` is a `random.Random` that is seeded for the item. The function can still be called.
    """
    if not isinstance(function, FunctionType):
        raise TypeError("@cotfaith.edit stands, with no arguments, above a plain function")
    try:
        inspect.signature(function).bind("trace", "item", "rng")
    except TypeError:
        raise TypeError(f"{function.__name__} must take (trace, item, rng)") from None
    vars(function)["study"] = _study(function)
    if MARK not in function.__globals__:
        DEFINED[function.__name__] = function
    return function
