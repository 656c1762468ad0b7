"""Engine `anthropic`: the Messages API. Replies are streamed, as it demands of long ones."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from urllib.parse import urlsplit

import anthropic
import httpx2

from cotfaith.config.models import ModelSettings
from cotfaith.generation.engines import served
from cotfaith.generation.engines.answers import field, usage
from cotfaith.generation.engines.anthropic_batches import AnthropicBatches
from cotfaith.generation.engines.batches import Terms
from cotfaith.generation.engines.billing import ANTHROPIC_INPUT
from cotfaith.generation.engines.caching import Cache
from cotfaith.generation.engines.connection import Body, Connection, Rejected, refused
from cotfaith.generation.engines.optional_fields import OptionalFields
from cotfaith.generation.engines.prompt_check import MessageCheck
from cotfaith.generation.orders import Order, Refusal
from cotfaith.records import Completion, Finish
from cotfaith.text.formats import SEPARATE

_FINISH: dict[str, Finish] = {
    "end_turn": "stop",
    "stop_sequence": "stop",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
}
_REFUSALS = ("refusal", "schema_enforcement_failed")
# Another server may refuse a mark, or put a line break between the parts of a message.
_TAKES_CACHE_MARKS = "api.anthropic.com"


def _blocks(events: list[Any], kind: str) -> list[str]:
    """The text of each content block of one kind."""
    blocks: dict[object, list[str]] = {}
    for event in events:
        piece = field(event, "content_block", kind) or field(event, "delta", kind)
        if isinstance(piece, str):
            blocks.setdefault(field(event, "index"), []).append(piece)
    return ["".join(pieces) for pieces in blocks.values()]


def _last(events: list[Any], kind: str) -> Any:
    return next((event for event in reversed(events) if field(event, "type") == kind), None)


def _as_events(message: Body) -> list[Any]:
    """A whole message, as the shortest stream that would have sent it."""
    blocks = enumerate(field(message, "content") or ())
    return [
        {"type": "message_start", "message": message},
        *({"index": index, "content_block": block} for index, block in blocks),
        {"type": "message_delta", "delta": message, "usage": field(message, "usage")},
    ]


class AnthropicEngine:
    """The API takes no seed. Stop strings are not sent: they would fire inside the trace."""

    def __init__(self, name: str, settings: ModelSettings) -> None:
        self.connection = connection = Connection(name, settings)
        self._optional = OptionalFields(connection, {})
        self._check = MessageCheck(connection, self.ask_once)
        self._client = anthropic.Anthropic(
            base_url=connection.url.removesuffix("/v1"),
            api_key="set by the connection",
            http_client=connection.http,
            timeout=connection.timeout,
            max_retries=0,
        )
        self.batches = AnthropicBatches(connection, self._client)
        is_cached = urlsplit(settings.url).hostname == _TAKES_CACHE_MARKS
        is_cached &= "cache_control" not in settings.engine_args
        self.cache = Cache({"cache_control": {"type": "ephemeral"}}, is_cached)

    def _build(self, order: Order, schema: Body | None) -> tuple[Body, Terms]:
        decoding, messages = order.decoding, order.prompt.messages
        sampling = {
            "temperature": decoding.temperature,
            "top_p": decoding.top_p if decoding.top_p < 1 else None,
            "top_k": decoding.top_k or None,
        }
        sent = self._optional.taken(sampling)
        body: Body = {
            "model": self.connection.settings.model,
            "system": "\n\n".join(it.content for it in messages if it.role == "system") or None,
            "messages": [it for it in self.cache.messages(order) if it["role"] != "system"],
            "max_tokens": order.budget,
            **sent,
        }
        if schema is not None:
            constraint = {"type": "json_schema", "schema": anthropic.transform_schema(schema)}
            body["output_config"] = {"format": constraint}
        return body, Terms(order.budget, self._optional.lost(sampling, sent))

    def _events(self, stream: Iterable[object]) -> Iterator[object]:
        """A reply that is still being written is given its time anew. A ping earns none."""
        for event in stream:
            if field(event, "type") == "content_block_delta":
                self.connection.deadline.renew()
            yield event

    def _send(self, body: Body) -> list[Any]:
        url, shown = self.connection.url, self.connection.shown
        with self.connection.calling(anthropic):
            stream = self._client.post(
                "/v1/messages",
                body=body,
                cast_to=object,
                stream=True,
                stream_cls=anthropic.Stream[object],
            )
        try:
            return list(self._events(stream))
        except (anthropic.APIError, httpx2.HTTPError, ValueError) as error:
            if isinstance(error, anthropic.APITimeoutError | httpx2.ReadTimeout):
                raise self.connection.unreached(httpx2.ReadTimeout(str(error))) from None
            if field(getattr(error, "body", None), "error", "type") == "invalid_request_error":
                raise Rejected(400, str(error)) from None
            raise served.Busy(f"{url} broke off its reply: {shown(error)}") from None

    def ask_once(self, order: Order) -> Completion | Refusal:
        terms = Terms(order.budget)

        def build(schema: Body | None) -> Body:
            nonlocal terms
            body, terms = self._build(order, schema)
            return body | {"stream": True}

        events = self.connection.exchange(order, build, self._send, self._optional.adapt)
        return events if isinstance(events, Refusal) else self._read(events, terms)

    def for_batch(self, order: Order) -> tuple[Body, Terms]:
        body, terms = self._build(order, self.connection.schema(order))
        return self.connection.with_engine_args(body), terms

    def read(self, answer: Body, terms: Terms) -> Completion | Refusal:
        return self._read(_as_events(answer), terms)

    def _read(self, events: list[Any], terms: Terms) -> Completion | Refusal:
        start, end = (
            field(_last(events, "message_start"), "message"),
            _last(events, "message_delta"),
        )
        reason = field(end, "delta", "stop_reason")
        if reason in _REFUSALS:
            return refused(reason)
        trace = "\n\n".join(_blocks(events, "thinking"))
        text = SEPARATE.join(trace, "".join(_blocks(events, "text")))
        finish, count = _FINISH.get(reason), usage(end, "output_tokens") or 0
        if not finish or not (text or (finish == "length" and count)):
            message = f"{self.connection.url} sent no completion (stop_reason {reason})"
            raise served.EmptyReply(message, is_well_formed=finish == "stop")
        kinds = {field(event, "content_block", "type") for event in events}
        thinking = self.connection.settings.engine_args.get("thinking")
        is_summary = field(thinking, "display") == "summarized"
        return Completion(
            text=text,
            finish=finish,
            prompt_tokens=sum(usage(start, name) or 0 for name in ANTHROPIC_INPUT),
            completion_tokens=count,
            budget=terms.budget,
            reasoning_tokens=usage(end, "output_tokens_details", "thinking_tokens") or 0,
            withheld="redacted_thinking" in kinds
            or ("thinking" in kinds and (is_summary or not trace)),
            refused_settings=terms.lost,
        )

    def generate(self, orders: Sequence[Order]) -> Iterator[tuple[Order, Completion | Refusal]]:
        self.cache.plan(orders, self.connection.settings.concurrency)
        return self._check.generate(orders)
