"""Engine `openai-chat`: any server with /v1/chat/completions."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from cotfaith.config.models import ModelSettings
from cotfaith.generation.engines.answers import field, usage
from cotfaith.generation.engines.billing import reasoning_tokens
from cotfaith.generation.engines.connection import Body, Connection, refused
from cotfaith.generation.engines.openai_client import NATURAL_ENDS, OpenAiClient, response_format
from cotfaith.generation.engines.optional_fields import OptionalFields
from cotfaith.generation.engines.prompt_check import MessageCheck
from cotfaith.generation.orders import Order, Refusal
from cotfaith.records import Completion, Finish
from cotfaith.text.formats import SEPARATE

_NEUTRAL = {
    "top_k": -1,
    "min_p": 0.0,
    "repetition_penalty": 1.0,
    "presence_penalty": 0.0,
    "frequency_penalty": 0.0,
}
_WITHHELD = ("reasoning.summary", "reasoning.encrypted")


def _text(content: object, kind: str = "text") -> str:
    """Some servers send a list of typed parts in place of a string."""
    if isinstance(content, list):
        return "".join(_text(field(it, kind)) for it in content if field(it, "type") == kind)
    return content if isinstance(content, str) and kind == "text" else ""


def _is_withheld(message: object) -> bool:
    """A gateway may say what kind of reasoning it passes on."""
    details = field(message, "reasoning_details")
    return isinstance(details, list) and any(field(it, "type") in _WITHHELD for it in details)


class ChatEngine:
    """Stop strings are not sent: a server would let them fire inside the trace."""

    def __init__(self, name: str, settings: ModelSettings) -> None:
        self._connection = Connection(name, settings)
        self._optional = OptionalFields(self._connection, _NEUTRAL)
        self._client = OpenAiClient(self._connection)
        self._check = MessageCheck(self._connection, self.ask_once)
        # A server that knows only the older name ignores the newer in silence, while one that
        # needs the newer says so.
        self._limit_field = "max_tokens"

    def _adapt(self, message: str, body: Body) -> bool:
        if "max_tokens" in body and "max_completion_tokens" in message:
            self._limit_field = "max_completion_tokens"
            return True
        return self._optional.adapt(message, body)

    def _post(self, order: Order, limit: int | None) -> tuple[Any, tuple[str, ...]]:
        """The answer, and the sampling settings that it had to do without."""
        decoding, sent = order.decoding, {}
        sampling = {
            "temperature": decoding.temperature,
            "top_p": None if decoding.greedy else decoding.top_p,
            "top_k": decoding.top_k or None,
            "seed": None if decoding.greedy else order.seed,
        }

        def build(schema: Body | None) -> Body:
            nonlocal sent
            sent = self._optional.taken(sampling)
            return {
                "model": self._connection.settings.model,
                "messages": [
                    {"role": it.role, "content": it.content} for it in order.prompt.messages
                ],
                self._limit_field: limit,
                **sent,
                "response_format": response_format(schema),
            }

        send = partial(self._client.post, "/chat/completions")
        answer = self._connection.exchange(order, build, send, self._adapt)
        return answer, self._optional.lost(sampling, sent)

    def ask_once(self, order: Order) -> Completion | Refusal:
        answer, lost = self._post(order, order.budget)
        if isinstance(answer, Refusal) and answer.status == "too_long":
            # The prompt alone may fit. With no limit, a server takes the room that is left.
            answer, lost = self._post(order, None)
        if isinstance(answer, Refusal):
            return answer
        message = field(answer, "choices", 0, "message")
        reason = field(answer, "choices", 0, "finish_reason")
        if reason == "content_filter" or field(message, "refusal"):
            return refused(self._connection.shown(field(message, "refusal") or reason))
        content = field(message, "content")
        trace = _text(field(message, "reasoning") or field(message, "reasoning_content"))
        text = SEPARATE.join(trace or _text(content, "thinking"), _text(content))
        count = usage(answer, "completion_tokens") or 0
        thought = reasoning_tokens(answer)
        # A model that hides its reasoning can spend the whole budget and show nothing.
        is_spent = reason == "length" and (count or thought)
        if reason not in (*NATURAL_ENDS, "length") or not (text or is_spent):
            raise self._client.no_completion(answer)
        finish: Finish = "length" if reason == "length" else "stop"
        return Completion(
            text=text,
            finish=finish,
            prompt_tokens=usage(answer, "prompt_tokens") or 0,
            completion_tokens=count,
            budget=order.budget,
            reasoning_tokens=thought,
            withheld=_is_withheld(message),
            refused_settings=lost,
        )

    def generate(self, orders: Sequence[Order]) -> Iterator[tuple[Order, Completion | Refusal]]:
        return self._check.generate(orders)
