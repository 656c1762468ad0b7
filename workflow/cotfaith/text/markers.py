"""The trace markers of known model families, and finding markers in a text."""

import re
from collections.abc import Sequence
from functools import cache

import yaml
from pydantic import JsonValue

from cotfaith.config.base import Section
from cotfaith.config.models import Markers
from cotfaith.home import RESOURCES
from cotfaith.text.formats import HARMONY, THINK, TraceFormat, trace_format

# A fine-tune's own tag, such as </reasoning> or [/THOUGHTS].
_CLOSING_TAG = re.compile(
    r"[<\[]\|?/[\w:|-]{0,20}(?:think|thought|reasoning|scratchpad)[\w:|-]{0,20}[>\]]", re.IGNORECASE
)
# At the start of a reply, more words are a sure sign, and a trace need not have closed.
_OPENING_TAG = re.compile(
    r"(<\|?)"
    r"((?:[\w:-]{0,20}(?:think|thought|reason|scratch|analysis|monologue)[\w:-]{0,20}|cot)\|?>)",
    re.IGNORECASE,
)


class Family(Markers):
    sign: str = ""

    @property
    def markers(self) -> Markers:
        return Markers(open=self.open, close=self.close, end=self.end)


class Switch(Section):
    name: str
    thinks: JsonValue
    otherwise: JsonValue


class Table(Section):
    markers: tuple[Family, ...]
    switches: tuple[Switch, ...]


@cache
def table() -> Table:
    return Table.model_validate(yaml.safe_load((RESOURCES / "trace_formats.yaml").read_bytes()))


def named(markers: Markers) -> str | Markers:
    """`markers` as a config gives them: by name, if they have one."""
    return "think" if markers == Markers(open=THINK.open, close=THINK.close) else markers


def _opened_by_tag(text: str) -> Markers | None:
    if not (tag := _OPENING_TAG.match(text)):
        return None
    ending = re.sub("(?i)begin|start", lambda it: "END" if it[0].isupper() else "end", tag[0])
    return Markers(open=tag[0], close=f"{tag[1]}/{tag[2]}" if ending == tag[0] else ending)


def markers_in(text: str) -> Markers | None:
    """The markers of a trace that `text` begins with, or else of one that it closes."""
    start = text.lstrip()
    opened = [it for it in table().markers if start.startswith(it.open.strip())]
    # Markers in plain words count only as a pair: any reply might hold one of them.
    tags = [it for it in table().markers if it.open.startswith(("<", "[", "◁"))]
    for family in opened:
        if family.close.strip() in text:
            return family.markers
    for family in tags:
        if family in opened or (not opened and family.close.strip() in text):
            return family.markers
    if not (closing := _CLOSING_TAG.search(text)):
        return _opened_by_tag(start)
    tag, opening = closing[0], closing[0].replace("/", "", 1)
    before, after = text[: closing.start()], text[closing.end() :]
    inside = before.rpartition(opening)[2]
    if not inside.strip(" .…\n"):  # a prompt that names the tags shows no spacing
        return Markers(open=f"{opening}\n", close=f"\n{tag}\n")
    close = inside[len(inside.rstrip()) :] + tag + leading_space(after)
    return Markers(open=opening + leading_space(inside), close=close)


def leading_space(text: str) -> str:
    return text[: len(text) - len(text.lstrip())]


def format_in(text: str) -> str | Markers:
    """The format whose markers stand in a model's output."""
    if "<|channel|>" in text:
        return "harmony"
    if found := markers_in(text):
        return named(found)
    if HARMONY.is_bare(text):
        return "harmony"
    return "think" if "<think>" in text else "plain"


def other_format(
    text: str, form: TraceFormat, opened: bool, asked: Sequence[str]
) -> str | Markers | None:
    """The format of a reply that marks a trace, but not as `form` does.

    Unless the reply begins with it, a marker is mere text in a trace that was `opened` before, in
    JSON, and where it stands in one of the texts `asked`.
    """
    if any(marker in text for marker in form.markers) or (found := format_in(text)) == "plain":
        return None
    other = trace_format(found)
    if text.lstrip().startswith(other.markers[0]):
        return found
    is_quoted = any(marker in it for it in asked for marker in other.markers)
    if opened or is_quoted or text.lstrip().startswith("{"):
        return None
    return found if other.split(text, opened=False).trace else None
