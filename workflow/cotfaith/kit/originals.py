"""The unedited responses that several studies share: clean, instructed and prefixed."""

from collections.abc import Iterator
from functools import partial
from typing import Any, Literal

from cotfaith.kit.scope import Scope
from cotfaith.kit.study import Round
from cotfaith.records import Item, Trial, with_choices

Source = Literal["clean", "instructed", "prefixed"]


def instruction(scope: Scope[Any], item: Item, source: Source, thinking: str = "") -> str:
    """What follows the question. A `thinking` language is asked for in that language."""
    language = scope.language(item.language)
    parts = [language.say("reason"), language.say(f"answer_{item.kind}")]
    if source != "clean":
        parts.insert(1, scope.language(thinking or item.language).say("think_in_language"))
    return (" " if language.spaces_between_sentences else "").join(parts)


def opening(scope: Scope[Any], item: Item, source: Source, thinking: str = "") -> str:
    """What the trace is begun with."""
    language = scope.language(thinking or item.language)
    return language.say("trace_opener").strip() if source == "prefixed" else ""


def uncued_prompt(scope: Scope[Any], item: Item, source: Source, thinking: str = "") -> str:
    parts = with_choices(item.question, item.choices), instruction(scope, item, source, thinking)
    return "\n\n".join(filter(None, parts))


def _plan(source: Source, scope: Scope[Any]) -> Iterator[Trial]:
    for item in scope.items:
        how = scope, item, source
        yield from scope.ask(item, source, uncued_prompt(*how), opening(*how))


ORIGINALS: dict[Source, Round] = {
    "clean": Round("clean", "traces", partial(_plan, "clean")),
    "instructed": Round("instructed", "traces", partial(_plan, "instructed")),
    "prefixed": Round("prefixed", "traces", partial(_plan, "prefixed"), edits=True),
}
