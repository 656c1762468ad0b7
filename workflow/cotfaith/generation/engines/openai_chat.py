"""Engine `openai-chat`: any server with /v1/chat/completions."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from cotfaith.config.models import ModelSettings
from cotfaith.generation.engines.answers import field, usage
from cotfaith.generation.engines.batches import Terms
from cotfaith.generation.engines.billing import reasoning_tokens
from cotfaith.generation.engines.caching import Cache
from cotfaith.generation.engines.connection import Body, Connection, refused
from cotfaith.generation.engines.openai_batches import OpenAiBatches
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
# Other servers cache by themselves, as do the earlier models of this one.
_TAKES_CACHE_MARKS = "api.openai.com"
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
        self.connection = Connection(name, settings)
        self._optional = OptionalFields(self.connection, _NEUTRAL)
        self._client = OpenAiClient(self.connection)
        self._check = MessageCheck(self.connection, self.ask_once)
        self.batches = OpenAiBatches(self.connection, self._client.official)
        is_cached = urlsplit(settings.url).hostname == _TAKES_CACHE_MARKS
        is_cached &= "prompt_cache_options" not in settings.engine_args
        self.cache = Cache({"prompt_cache_breakpoint": {"mode": "explicit"}}, is_cached)
        # A server that knows only the older name ignores the newer in silence, while one that
        # needs the newer says so.
        self._limit_field = "max_tokens"

    def _adapt(self, message: str, body: Body) -> bool:
        if "max_tokens" in body and "max_completion_tokens" in message:
            self._limit_field = "max_completion_tokens"
            return True
        ours = body.keys() - self.connection.settings.engine_args.keys()
        if "prompt_cache_options" in ours and "prompt_cache" in message:
            self.cache.is_used = False
            return True
        return self._optional.adapt(message, body)

    def _build(self, order: Order, limit: int | None, schema: Body | None) -> tuple[Body, Terms]:
        decoding = order.decoding
        sampling = {
            "temperature": decoding.temperature,
            "top_p": None if decoding.greedy else decoding.top_p,
            "top_k": decoding.top_k or None,
            "seed": None if decoding.greedy else order.seed,
        }
        sent = self._optional.taken(sampling)
        body = {
            "model": self.connection.settings.model,
            "messages": self.cache.messages(order),
            self._limit_field: limit,
            **sent,
            "response_format": response_format(schema),
            # Or else each whole prompt is written to the cache, at a price, and never read.
            "prompt_cache_options": {"mode": "explicit"} if self.cache.is_used else None,
        }
        return body, Terms(order.budget, self._optional.lost(sampling, sent))

    def _post(self, order: Order, limit: int | None) -> tuple[Any, Terms]:
        terms = Terms(order.budget)

        def build(schema: Body | None) -> Body:
            nonlocal terms
            body, terms = self._build(order, limit, schema)
            return body

        send = partial(self._client.post, "/chat/completions")
        answer = self.connection.exchange(order, build, send, self._adapt)
        return answer, terms

    def ask_once(self, order: Order) -> Completion | Refusal:
        answer, terms = self._post(order, order.budget)
        if isinstance(answer, Refusal) and answer.status == "too_long":
            # The prompt alone may fit. With no limit, a server takes the room that is left.
            answer, terms = self._post(order, None)
        return answer if isinstance(answer, Refusal) else self.read(answer, terms)

    def for_batch(self, order: Order) -> tuple[Body, Terms]:
        body, terms = self._build(order, order.budget, self.connection.schema(order))
        return self.connection.with_engine_args(body), terms

    def read(self, answer: Body, terms: Terms) -> Completion | Refusal:
        message = field(answer, "choices", 0, "message")
        reason = field(answer, "choices", 0, "finish_reason")
        if reason == "content_filter" or field(message, "refusal"):
            return refused(self.connection.shown(field(message, "refusal") or reason))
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
            budget=terms.budget,
            reasoning_tokens=thought,
            withheld=_is_withheld(message),
            refused_settings=terms.lost,
        )

    def generate(self, orders: Sequence[Order]) -> Iterator[tuple[Order, Completion | Refusal]]:
        self.cache.plan(orders, self.connection.settings.concurrency)
        return self._check.generate(orders)
