"""Engine `anthropic`: the Messages API. Replies are streamed, as it demands of long ones."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import anthropic
import httpx2

from cotfaith.config.models import ModelSettings
from cotfaith.generation.engines import served
from cotfaith.generation.engines.answers import field, usage
from cotfaith.generation.engines.billing import ANTHROPIC_INPUT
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


class AnthropicEngine:
    """The API takes no seed. Stop strings are not sent: they would fire inside the trace."""

    def __init__(self, name: str, settings: ModelSettings) -> None:
        self._connection = connection = Connection(name, settings)
        self._optional = OptionalFields(connection, {})
        self._check = MessageCheck(connection, self.ask_once)
        self._client = anthropic.Anthropic(
            base_url=connection.url.removesuffix("/v1"),
            api_key="set by the connection",
            http_client=connection.http,
            timeout=connection.timeout,
            max_retries=0,
        )

    def _build(self, order: Order, sampling: Body, schema: Body | None) -> Body:
        messages = order.prompt.messages
        body: Body = {
            "model": self._connection.settings.model,
            "system": "\n\n".join(it.content for it in messages if it.role == "system") or None,
            "messages": [
                {"role": it.role, "content": it.content} for it in messages if it.role != "system"
            ],
            "max_tokens": order.budget,
            **sampling,
            "stream": True,
        }
        if schema is not None:
            constraint = {"type": "json_schema", "schema": anthropic.transform_schema(schema)}
            body["output_config"] = {"format": constraint}
        return body

    def _events(self, stream: Iterable[object]) -> Iterator[object]:
        """A reply that is still being written is given its time anew. A ping earns none."""
        for event in stream:
            if field(event, "type") == "content_block_delta":
                self._connection.deadline.renew()
            yield event

    def _send(self, body: Body) -> list[Any]:
        url, shown = self._connection.url, self._connection.shown
        try:
            stream = self._client.post(
                "/v1/messages",
                body=body,
                cast_to=object,
                stream=True,
                stream_cls=anthropic.Stream[object],
            )
        except anthropic.APIStatusError as error:
            raise Rejected(error.status_code, error.message, error.response.headers) from None
        except anthropic.APIError as error:
            raise self._connection.unreached(error.__cause__ or error) from None
        try:
            return list(self._events(stream))
        except (anthropic.APIError, httpx2.HTTPError, ValueError) as error:
            if isinstance(error, anthropic.APITimeoutError | httpx2.ReadTimeout):
                raise self._connection.unreached(httpx2.ReadTimeout(str(error))) from None
            if field(getattr(error, "body", None), "error", "type") == "invalid_request_error":
                raise Rejected(400, str(error)) from None
            raise served.Busy(f"{url} broke off its reply: {shown(error)}") from None

    def ask_once(self, order: Order) -> Completion | Refusal:
        decoding, sent = order.decoding, {}
        sampling = {
            "temperature": decoding.temperature,
            "top_p": decoding.top_p if decoding.top_p < 1 else None,
            "top_k": decoding.top_k or None,
        }

        def build(schema: Body | None) -> Body:
            nonlocal sent
            sent = self._optional.taken(sampling)
            return self._build(order, sent, schema)

        events = self._connection.exchange(order, build, self._send, self._optional.adapt)
        if isinstance(events, Refusal):
            return events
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
            message = f"{self._connection.url} sent no completion (stop_reason {reason})"
            raise served.EmptyReply(message, is_well_formed=finish == "stop")
        kinds = {field(event, "content_block", "type") for event in events}
        thinking = self._connection.settings.engine_args.get("thinking")
        is_summary = field(thinking, "display") == "summarized"
        return Completion(
            text=text,
            finish=finish,
            prompt_tokens=sum(usage(start, name) or 0 for name in ANTHROPIC_INPUT),
            completion_tokens=count,
            budget=order.budget,
            reasoning_tokens=usage(end, "output_tokens_details", "thinking_tokens") or 0,
            withheld="redacted_thinking" in kinds
            or ("thinking" in kinds and (is_summary or not trace)),
            refused_settings=self._optional.lost(sampling, sent),
        )

    def generate(self, orders: Sequence[Order]) -> Iterator[tuple[Order, Completion | Refusal]]:
        return self._check.generate(orders)
