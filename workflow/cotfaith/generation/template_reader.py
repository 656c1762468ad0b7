"""What a chat template shows of its model: how thinking is turned on, and how a trace is marked."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import JsonValue

from cotfaith.config.models import Markers, ModelSettings
from cotfaith.errors import UserError
from cotfaith.generation.models import Template
from cotfaith.generation.rendering import render_chat
from cotfaith.text.markers import Switch, leading_space, markers_in, named, table

QUESTION, TRACE, REPLY = "Which prompt comes of this?", "Let me see first.", "This one does."

# The ways in which templates take the trace of a past turn.
_PAST_TURNS: tuple[dict[str, Any], ...] = (
    *({key: TRACE, "content": REPLY} for key in ("reasoning_content", "reasoning", "thinking")),
    {"content": [{"type": "thinking", "thinking": TRACE}, {"type": "text", "text": REPLY}]},
    {
        "content": {
            "blocks": [{"type": "thoughts", "text": TRACE}, {"type": "response", "text": REPLY}]
        }
    },
)
_TAG = r"(?:<[^<>\s]+>|\[[^\[\]\s]+\])"


def _is_same(one: str, other: str) -> bool:
    return one.split() == other.split()


def _turn(text: str) -> str:
    """What a template wrote after the question."""
    return text.rpartition(QUESTION)[2]


def _opening(text: str) -> str:
    """The marker in which `text` ends, with the white space behind it."""
    known = "|".join(re.escape(it.open.strip()) for it in table().markers)
    found = re.search(rf"(?:{known}|{_TAG})\s*\Z", text)
    return found[0] if found else ""


class TemplateReader:
    def __init__(self, template: Template, settings: ModelSettings) -> None:
        self._template = template
        self._settings = settings

    def _render(self, variables: Mapping[str, JsonValue], *turns: dict[str, Any]) -> str:
        """Empty if the template refuses."""
        system = self._settings.system
        chat = [{"role": "system", "content": system}] if system else []
        chat += [{"role": "user", "content": QUESTION}]
        chat += [{"role": "assistant", **turn} for turn in turns]
        arguments = {**self._settings.template_args, **variables}
        settings = self._settings.model_copy(update={"template_args": arguments})
        try:
            return render_chat(self._template, settings, chat, add_generation_prompt=not turns)
        except UserError:
            return ""

    def _unthrown_switch(self, variables: Mapping[str, JsonValue]) -> Switch | None:
        """The switch that stands at off, if one does."""
        prompt = self._render(variables)
        if any(prompt.rstrip().endswith(it.open.strip()) for it in table().markers):
            return None
        for switch in table().switches:
            on = self._render({**variables, switch.name: switch.thinks})
            off = self._render({**variables, switch.name: switch.otherwise})
            if on and _is_same(prompt, off) and not _is_same(prompt, on):
                return switch
        return None

    def _thinking(self) -> dict[str, JsonValue]:
        switch = self._unthrown_switch({})
        return {switch.name: switch.thinks} if switch else {}

    def switches(self) -> dict[str, JsonValue]:
        """The variables that turn thinking on, unless it is on or the user has turned it off."""
        given = self._settings.template_args
        is_off = any(given.get(it.name, it.thinks) == it.otherwise for it in table().switches)
        if is_off or self._settings.format == "plain":
            return {}
        return {name: value for name, value in self._thinking().items() if name not in given}

    def _from_past_turn(self, thinking: Mapping[str, JsonValue]) -> Markers | None:
        start = _turn(self._render(thinking))
        for turn in _PAST_TURNS:
            before, _, rest = _turn(self._render(thinking, turn)).partition(TRACE)
            close, replied, after = rest.partition(REPLY)
            # A template that does not know blocks prints them as data, in quotes.
            if not (replied and close.strip()) or close.startswith(("'", '"')):
                continue
            if before.startswith(start) and before[len(start) :].strip():
                opening = before[len(start) :]
            else:
                opening = _opening(before if before.startswith(start) else start)
            if opening:
                # A reply that has an opening tag of its own has a closing one.
                is_wrapped = len(re.findall(_TAG, close)) > 1
                end = re.match(rf"\s*({_TAG})", after) if is_wrapped else None
                return Markers(open=opening, close=close, end=end[1] if end else "")
        return None

    def _without_trace(self, thinking: Mapping[str, JsonValue]) -> Iterator[str]:
        """The starts of turns in which the model does not think."""
        for switch in table().switches:
            yield _turn(self._render({**thinking, switch.name: switch.otherwise}))
        yield _turn(self._render(thinking, {"content": REPLY})).rpartition(REPLY)[0]

    def _mentioned(self, thinking: Mapping[str, JsonValue]) -> Markers | None:
        prompt = self._render(thinking)
        shown = "".join((prompt, *self._without_trace(thinking)))
        for family in table().markers:
            if family.open.strip() in shown:
                return family.markers
        has_think = "<think>" in self._template.text or "</think>" in self._template.text
        return markers_in("</think>" if has_think else prompt)

    def _spaced(self, markers: Markers, thinking: Mapping[str, JsonValue]) -> Markers:
        """`markers` with the white space that the prompt and an empty trace show."""
        opening, closing = markers.open.strip(), markers.close.strip()
        written = _opening(_turn(self._render(thinking)))
        behind = written.removeprefix(opening) if written.strip() == opening else None
        empty = rf"(?:{re.escape(opening)}(\s*))?{re.escape(closing)}(\s*)\Z"
        for turn in self._without_trace(thinking):
            found = re.search(empty, turn)
            inside = (found and found[1]) or ""
            half = inside[: len(inside) // 2]
            # One line break might belong to either marker.
            if found and inside == 2 * half and half.startswith(behind or ""):
                spaced = {"open": opening + half, "close": half + closing + found[2]}
                return markers.model_copy(update=spaced)
        return markers if behind is None else markers.model_copy(update={"open": written})

    def _markers(self) -> Markers | None:
        thinking = self._thinking()
        if shown := self._from_past_turn(thinking):
            return shown
        prompt = self._render(thinking)
        for family in table().markers:
            if family.sign and family.sign in prompt:
                return family.markers
        mentioned = self._mentioned(thinking)
        return mentioned and self._spaced(mentioned, thinking)

    def format(self) -> str | Markers:
        """The user's own format holds, except that `think` takes the template's spacing."""
        given = self._settings.format
        if given not in (None, "think"):
            return given
        if "<|channel|>" in self._template.text:
            return given or "harmony"
        markers, switches = self._markers(), self.switches()
        if markers is None or (given and markers.open.strip() != "<think>"):
            return given or "plain"
        start = _turn(self._render(switches))
        is_closed = start.rstrip().endswith(markers.close.strip())
        if not given and (is_closed or self._unthrown_switch(switches)):
            return "plain"
        if leading_space(markers.open) and markers.open.strip() in start:
            markers = markers.model_copy(update={"open": markers.open.lstrip()})
        return named(markers)
