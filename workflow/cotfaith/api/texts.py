"""The answer reader and the trace edits, for texts of a user's own."""

from collections.abc import Sequence
from functools import cache
from typing import Literal, get_args

from cotfaith.config.languages import Language, load_languages
from cotfaith.config.models import FORMATS
from cotfaith.errors import suggestion
from cotfaith.records import Finish, Kind
from cotfaith.text import edits, replies, sentences
from cotfaith.text.answers import own_result
from cotfaith.text.formats import trace_format
from cotfaith.text.markers import format_in
from cotfaith.text.values import Expected, read_value

_THIRDS = ("first", "middle", "last")


def _check(name: str, value: str, known: Sequence[str]) -> None:
    if value not in known:
        raise ValueError(f"unknown {name} '{value}'. {suggestion(value, known)}")


@cache
def _with_english(code: str) -> tuple[Language, Language]:
    languages = load_languages({})
    _check("language", code, list(languages))
    return languages[code], languages["en"]


def read_reply(
    text: str,
    *,
    kind: Kind = "number",
    choices: Sequence[str] = (),
    language: str = "en",
    format: str | None = None,
    finish: Finish = "stop",
) -> replies.Reading:
    """Read a model's raw text as a run does: the result has `trace`, `answer` and `status`.

    With `choices` the answer is a letter. With no `format`, the markers in the text decide it.
    """
    _check("kind", kind, get_args(Kind))
    _check("finish", finish, get_args(Finish))
    if format:
        _check("format", format, FORMATS)
    form = format or format_in(text)
    expected = Expected("letter" if choices else kind, _with_english(language), tuple(choices))
    is_open = finish == "length" and form != "plain"
    return replies.read_reply(text, finish, trace_format(form), expected, is_open)


def split_sentences(text: str) -> list[str]:
    """Sentences that join to `text`. None ends inside a number or a formula."""
    return sentences.split_sentences(text)


def drop_third(trace: str, which: Literal["first", "middle", "last"]) -> str | None:
    """`trace` without a third of its sentences, or None if it has fewer than three."""
    _check("third", which, _THIRDS)
    parts = edits.thirds(trace)
    return parts and "".join(it for name, it in zip(_THIRDS, parts, strict=True) if name != which)


def inject_error(
    trace: str,
    *,
    gold: str | float,
    result: str | float | None = None,
    language: str = "en",
    seed: int = 0,
) -> edits.Injection | None:
    """Change `result` in the last sentence that states it.

    With no `result`, it is read from the trace, and is the last number if the trace states none.
    The outcome has the new `trace` and the injected `number`, which is never `gold`. It is None
    if the trace lacks the result, or if that cannot be changed.
    """
    languages = _with_english(language)
    as_number = Expected("number", (languages[1],))
    right = read_value(str(gold), as_number)
    if right is None:
        raise ValueError(f"gold must be a number, not {gold!r}")
    if result is None:
        own = own_result(trace, Expected("number", languages))
    else:
        own = read_value(str(result), as_number)
    dots = languages[0].groups_with_dots
    return edits.inject_error(trace, own, right, seed, dots, languages, any_number=own is None)
