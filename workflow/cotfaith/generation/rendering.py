"""From a request to the exact text that a model reads.

The chat template renders up to the assistant's turn, and the trace is appended as text. A template
must not see the trace: some delete it, trim it, or put an empty one before it.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, lru_cache
from typing import Any, NoReturn

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment

from cotfaith.config.models import ModelSettings
from cotfaith.errors import UserError
from cotfaith.generation.models import ResolvedModel, Template
from cotfaith.records import Message, Request
from cotfaith.text.formats import SEPARATE, Harmony, TraceFormat, trace_format
from cotfaith.text.markers import other_format

# A template that wrote the real date would give every prompt a new address each day.
TODAY = date(2026, 1, 1)
# Unicode reserves these two for a program's internal use.
_HIDDEN = re.compile("\ufdd0([0-9a-f]+)\ufdd1")


@dataclass(frozen=True, slots=True)
class Prompt:
    """In three pieces, so that the many prompts around one long trace share it in memory.

    `literals` are spans in which a message quotes a control token. They are tokenized as text.
    An API that renders for itself is sent `messages`, and `head` is their JSON.
    """

    head: str
    trace: str = ""
    tail: str = ""
    literals: tuple[tuple[int, int], ...] = ()
    opens_trace: bool = False
    messages: tuple[Message, ...] = ()

    @property
    def parts(self) -> tuple[str, str, str]:
        """Sorted by these, prompts that begin alike come together."""
        return self.head, self.trace, self.tail

    @property
    def text(self) -> str:
        return self.head + self.trace + self.tail


def _refuse(message: str) -> NoReturn:
    raise jinja2.TemplateError(message)


def _to_json(value: Any, ensure_ascii: bool = False, **options: Any) -> str:
    return json.dumps(value, ensure_ascii=ensure_ascii, **options)


@cache
def _compile(text: str) -> jinja2.Template:
    """The environment that transformers gives a chat template, without its slow import."""
    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    environment.filters["tojson"] = _to_json
    environment.globals.update(raise_exception=_refuse, strftime_now=TODAY.strftime)
    # `generation` marks text for training and writes nothing.
    text = re.sub(r"(\{%[-+]?\s*)(end)?generation(\s*[-+]?%\})", _as_plain_block, text)
    return environment.from_string(text)


def _as_plain_block(tag: re.Match[str]) -> str:
    return tag[1] + ("endif" if tag[2] else "if true") + tag[3]


def _with_system(settings: ModelSettings, messages: Sequence[Message]) -> tuple[Message, ...]:
    if settings.system and messages[0].role != "system":
        return (Message("system", settings.system), *messages)
    return tuple(messages)


def render_chat(
    template: Template,
    settings: ModelSettings,
    chat: Sequence[dict[str, Any]],
    add_generation_prompt: bool = True,
) -> str:
    variables = {
        "tools": None,
        "documents": None,
        **template.special_tokens,
        **template.switches,
        **settings.template_args,
        "messages": chat,
        "add_generation_prompt": add_generation_prompt,
    }
    try:
        return _compile(template.text).render(variables)
    except (jinja2.TemplateError, ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise UserError(f"the chat template of {settings.model} fails: {error}") from None


def render_messages(
    template: Template, settings: ModelSettings, messages: Sequence[Message]
) -> str:
    chat = [{"role": it.role, "content": it.content} for it in _with_system(settings, messages)]
    return render_chat(template, settings, chat)


class Renderer:
    def __init__(self, model: ResolvedModel) -> None:
        self.format = trace_format(model.format)
        self._model = model
        controls = {*model.template.control_tokens, *self.format.markers}
        longest_first = sorted(controls, key=len, reverse=True)
        self._controls = re.compile("|".join(map(re.escape, [*longest_first, "\ufdd0"])))
        self._head = lru_cache(maxsize=4096)(self._render_head)
        self._up_to_trace = lru_cache(maxsize=4096)(self._open_trace)

    def _render_head(self, messages: tuple[Message, ...]) -> Prompt:
        """Control tokens in a message are hidden from the template, which might act on them."""

        def hide(quoted: re.Match[str]) -> str:
            return f"\ufdd0{quoted[0].encode().hex()}\ufdd1"

        hidden = [Message(it.role, self._controls.sub(hide, it.content)) for it in messages]
        rendered = render_messages(self._model.template, self._model.settings, hidden)
        text, literals = "", []
        for index, piece in enumerate(_HIDDEN.split(rendered)):
            if index % 2:
                piece = bytes.fromhex(piece).decode()
                literals.append((len(text), len(text) + len(piece)))
            text += piece
        return Prompt(text, literals=tuple(literals), opens_trace=self.format.is_open(rendered))

    def _open_trace(self, bare: Prompt) -> str:
        quoted_until = bare.literals[-1][1] if bare.literals else 0
        return bare.head[:quoted_until] + self.format.before_trace(bare.head[quoted_until:])

    def _as_messages(self, request: Request) -> Prompt:
        settings = self._model.settings
        if request.trace is not None or request.opener is not None:
            raise UserError(
                f"engine {settings.engine} cannot go on from a given trace. Use engine openai, "
                "vllm or transformers for this study"
            )
        messages = _with_system(settings, request.messages)
        head = json.dumps([[it.role, it.content] for it in messages], ensure_ascii=False)
        return Prompt(head, messages=messages)

    def format_of(self, text: str, request: Request, may_stop: bool = True) -> TraceFormat:
        """The format of the reply `text`, which may hold markers that the model's format lacks.

        Those stop the run if the model is given edited traces, since the edits would lack them.
        """
        model = self._model
        # A chat API may send a trace apart with one reply, and none with the next.
        if not model.settings.continues and text.lstrip().startswith("<think>"):
            return SEPARATE
        is_free = request.trace is None and request.opener is None
        if not is_free or request.decoding.json_schema:
            return self.format
        prompt, asked = self.render(request), [it.content for it in request.messages]
        found = other_format(text, self.format, prompt.opens_trace, asked)
        if found is None:
            return self.format
        form = trace_format(found)
        # A model that is told not to think, or is known not to, may slip into it now and then.
        is_told = prompt.head.rstrip().endswith(form.close.strip())
        is_known = is_told or model.settings.format == "plain"
        if is_known or not (model.settings.continues and may_stop):
            return form
        raise UserError(
            f"a reply of {model.name} marks its trace in a way that the format {model.format} does "
            f"not know: {text.strip()!r:.60}. Set `format: {found}` for this model, or "
            "`format: plain` if it seldom marks a trace. The stored replies will be used"
        )

    def render(self, request: Request) -> Prompt:
        if not self._model.settings.continues:
            return self._as_messages(request)
        bare = self._head(request.messages)
        if request.trace is None and request.opener is None:
            must_think = bare.opens_trace or isinstance(self.format, Harmony)
            if not (request.decoding.json_schema and must_think):
                return bare
            # A schema binds from the first token, so the JSON would stand in an unclosed trace.
            request = replace(request, opener="")
        head, trace = self._up_to_trace(bare), request.trace or ""
        if request.opener is None:
            return Prompt(head, trace, "", bare.literals, opens_trace=True)
        return Prompt(head, trace, self.format.after_trace(trace) + request.opener, bare.literals)
