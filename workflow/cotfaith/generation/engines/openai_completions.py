"""Engine `openai`: any server with /v1/completions, which takes a prompt as it is."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from cotfaith.generation.engines.answers import field, usage
from cotfaith.generation.engines.connection import Body, Connection, refused
from cotfaith.generation.engines.drafts import ended, in_prefix_order, live_stops
from cotfaith.generation.engines.openai_client import NATURAL_ENDS, OpenAiClient, response_format
from cotfaith.generation.engines.prompt_check import TextCheck
from cotfaith.generation.models import ResolvedModel
from cotfaith.generation.orders import Order, Refusal
from cotfaith.generation.rendering import Prompt
from cotfaith.generation.tokens import Tokens
from cotfaith.records import Completion, Decoding

# Servers fill in what is not sent from the model's own config, or from defaults of their own.
_EXTENSIONS = {
    "add_special_tokens": False,
    "skip_special_tokens": False,
    "spaces_between_special_tokens": False,
    "return_token_ids": True,
    "top_k": -1,
    "min_p": 0.0,
    "repetition_penalty": 1.0,
}
_CONTEXT = re.compile(r"context (?:length|size|window) (?:is|of|is only)? ?\(?(\d+) tokens")


class CompletionsEngine:
    def __init__(self, model: ResolvedModel, tokens: Tokens) -> None:
        self._model, self._tokens = model, tokens
        self._connection = Connection(model.name, model.settings)
        self._client = OpenAiClient(self._connection)
        probe = Order("", Prompt(""), Decoding(), 0, 1)
        self._check = TextCheck(self._connection, tokens, lambda text: self._send(probe, text, 1))
        self._unknown_fields: set[str] = set()
        self._adds_bos = False
        self._context = min(filter(None, (model.context, self._client.context())), default=None)

    def _send(self, order: Order, prompt: str | list[int], max_tokens: int) -> Any:
        decoding = order.decoding
        wanted = {"top_k": decoding.top_k} if decoding.top_k else {}
        optional = _EXTENSIONS.keys() - wanted - self._model.settings.engine_args.keys()

        def build(schema: Body | None) -> Body:
            return {
                "model": self._model.settings.model,
                "prompt": prompt,
                "max_tokens": max_tokens,
                "temperature": decoding.temperature,
                "top_p": decoding.top_p,
                "seed": None if decoding.greedy else order.stream_seed,
                "stop": list(live_stops(order, self._model)) or None,
                "response_format": response_format(schema),
                **{key: on for key, on in _EXTENSIONS.items() if key not in self._unknown_fields},
                **wanted,
            }

        def adapt(message: str, body: Body) -> bool:
            unknown = sorted(key for key in optional if key in body and key in message)
            for key in unknown:
                self._connection.warn_once(f"does not take {key}; going on without")
            self._unknown_fields.update(unknown)
            return bool(unknown)

        send = partial(self._client.post, "/completions")
        return self._connection.exchange(order, build, send, adapt)

    def _post(self, order: Order, prompt: str | list[int], max_tokens: int) -> Any:
        answer = self._send(order, prompt, max_tokens)
        self._check.check(prompt, answer)
        return answer

    def _ask(self, order: Order, ids: list[int], max_tokens: int) -> Any:
        """Send text where it says the same as the tokens: every server takes text."""
        earlier = order.earlier
        if earlier and earlier.tokens:
            return self._post(order, [*ids, *earlier.tokens], max_tokens)
        so_far = _whole_characters(earlier)
        if order.prompt.literals and ids != self._tokens.encode(order.prompt.text):
            return self._post(order, ids + self._tokens.encode(so_far), max_tokens)
        text = order.prompt.text + so_far
        bos = self._model.template.special_tokens.get("bos_token")
        if not bos or not text.startswith(bos):
            return self._post(order, text, max_tokens)
        if not self._adds_bos:
            answer = self._post(order, text, max_tokens)
            sent = len(self._tokens.encode(text)) if earlier else len(ids)
            if usage(answer, "prompt_tokens") != sent + 1:
                return answer
            self._connection.warn_once("adds a BOS token itself; leaving out the template's")
            self._adds_bos = True
        return self._post(order, text.removeprefix(bos), max_tokens)

    def _complete(self, order: Order) -> Completion | Refusal:
        if order.earlier and order.decoding.json_schema:
            # A server cannot start a grammar half way, so the reply is replayed from its seed.
            whole = self._complete(replace(order, earlier=None))
            if isinstance(whole, Refusal):
                return whole
            if whole.finish == "length" and whole.completion_tokens <= order.done:
                return Refusal("too_long", "the server had no room for a further token")
            return replace(whole, continues=order.earlier.id)
        ids = self._tokens.encode_prompt(order.prompt)
        context = self._context
        budget = min(order.budget, context - len(ids)) if context else order.budget
        if budget <= order.done:
            return Refusal("too_long", f"{len(ids)} prompt tokens in a context of {context}")
        answer = self._ask(order, ids, budget - order.done)
        if isinstance(answer, Refusal):
            # The prompt may fit with a smaller budget, in a context that only this error tells.
            told = _CONTEXT.search(answer.note) if answer.status == "too_long" else None
            if told and 0 < int(told[1]) < len(ids) + budget:
                self._context = int(told[1])
                return self._complete(order)
            return answer
        choice = field(answer, "choices", 0)
        text, reason = field(choice, "text"), field(choice, "finish_reason")
        if reason == "content_filter":
            return refused(reason)
        if not isinstance(text, str) or reason not in (*NATURAL_ENDS, "length"):
            raise self._client.no_completion(answer)
        count = usage(answer, "completion_tokens")
        if count is None:
            count = budget - order.done if reason == "length" else len(self._tokens.encode(text))
        if count == 0 and reason == "length":
            return Refusal("too_long", "the server had no room for a single token")
        text, tokens = self._joined(order, text, choice.get("token_ids") or [], count)
        stops = live_stops(order, self._model)
        text, has_ended = ended(text, stops, order)
        return Completion(
            text=text,
            finish="length" if reason == "length" and not has_ended else "stop",
            prompt_tokens=len(ids),
            completion_tokens=order.done + count,
            budget=budget,
            tokens=tokens,
            continues=order.earlier.id if order.earlier else "",
        )

    def _joined(
        self, order: Order, text: str, ids: list[int], count: int
    ) -> tuple[str, tuple[int, ...]]:
        """The whole text so far, and its tokens if the server's agree with our tokenizer."""
        earlier = order.earlier
        tokens = (*(earlier.tokens if earlier else ()), *ids)
        if len(tokens) == order.done + count and ids:
            has_end = tokens[-1] in self._model.end_tokens
            decoded = self._tokens.decode(tokens[: -1 if has_end else None])
            if text.strip("\ufffd") in decoded:
                return decoded, tokens
        return _whole_characters(earlier) + text, ()

    def generate(self, orders: Sequence[Order]) -> Iterator[tuple[Order, Completion | Refusal]]:
        return self._connection.generate(self._complete, in_prefix_order(orders))


def _whole_characters(earlier: Completion | None) -> str:
    """A budget can run out between the bytes of one character."""
    return earlier.text.rstrip("\ufffd") if earlier else ""
