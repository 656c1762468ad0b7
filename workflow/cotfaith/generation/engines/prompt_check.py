"""Whether a server reads a prompt as it was sent, judged by the tokens that it counts.

A count that is too low does not settle it, since some servers leave out what their cache held.
So a doubt is tested with prompts that no cache can hold. Their replies are not stored.
"""

import secrets
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

from cotfaith.errors import UserError
from cotfaith.generation.engines import served
from cotfaith.generation.engines.answers import field, usage
from cotfaith.generation.engines.connection import Connection
from cotfaith.generation.engines.greeting import GREETING
from cotfaith.generation.orders import Order, Refusal
from cotfaith.generation.rendering import Prompt
from cotfaith.generation.tokens import Tokens
from cotfaith.records import Completion, Decoding, Message

# A server may add a token to begin a text, and one to end it.
_FRAME = 2
_PADDING = " so" * 16
_PROBE_TOKENS = 16
_SMALLEST_CONTEXT = 32
_CUTS = "Give the server a longer context, or have it refuse a prompt that does not fit"


def _fresh() -> str:
    return f"{secrets.token_hex(4)} {GREETING} "


def _is_near(read: int, sent: int) -> bool:
    """A server's tokenizer may split a few words otherwise than ours."""
    return abs(read - sent) <= 4 + sent / 50


def _does_not_grow(plain: int, padded: int) -> bool:
    return bool(plain and padded) and padded - plain < len(_PADDING.split()) / 2


class _Check:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._longest_whole = 0
        self._lock = threading.Lock()

    def _counted(self, ask: Callable[[], int]) -> int:
        """0 if the server gives no count, as for a prompt that it refuses."""
        with suppress(UserError, served.EmptyReply), self._connection.purse.checking():
            return served.insist(ask, self._connection.pace)
        return 0

    def _failure(self, fault: str, cure: str) -> UserError:
        return UserError(f"{self._connection.url} {fault}. No such reply was stored. {cure}")


class TextCheck(_Check):
    """For a server that is sent the rendered prompt. `ask` gives its answer to a text."""

    def __init__(
        self, connection: Connection, tokens: Tokens, ask: Callable[[str], object]
    ) -> None:
        super().__init__(connection)
        self._tokens, self._ask = tokens, ask

    def _count(self, text: str) -> int:
        return self._counted(lambda: usage(self._ask(text), "prompt_tokens") or 0)

    @cached_property
    def _added(self) -> int:
        """In a long prompt, a template's few tokens would pass for a difference of tokenizers."""
        text = _fresh()
        return self._count(text) - len(self._tokens.encode(text))

    def _check_fewer(self, text: str, read: int, sent: int) -> None:
        fresh = _fresh() + text
        plain, padded = self._count(fresh), self._count(_fresh() + _PADDING + text)
        if _does_not_grow(plain, padded):
            raise self._failure(f"cuts prompts: it read {read} of {sent} tokens", _CUTS)
        if not _is_near(*((plain, len(self._tokens.encode(fresh))) if plain else (read, sent))):
            raise self._failure(
                f"read {read} of {sent} tokens, so it cuts prompts or has another tokenizer",
                f"{_CUTS}, and check that 'tokenizer' is its model's",
            )
        self._longest_whole = sent

    def check(self, prompt: str | list[int], answer: object) -> None:
        read = usage(answer, "prompt_tokens")
        sent = len(self._tokens.encode(prompt) if isinstance(prompt, str) else prompt)
        cached = usage(answer, "prompt_tokens_details", "cached_tokens")
        cached = cached or field(answer, "timings", "cache_n") or 0
        if not read or any(abs(it - sent) <= _FRAME for it in (read, read + cached)):
            return
        text = prompt if isinstance(prompt, str) else self._tokens.decode(prompt)
        if read == len(self._tokens.encode(text)):  # a gateway may turn token ids into text
            return
        with self._lock:
            if self._added > _FRAME or (read > sent and not _is_near(read, sent)):
                raise self._failure(
                    f"read {read} tokens of a prompt of {sent}, so it wraps prompts in the chat "
                    "template again, as Ollama does, or has another tokenizer",
                    "Use a server that takes a prompt as it is, or engine openai-chat, and check "
                    "that 'tokenizer' is its model's",
                )
            if read < sent and sent > self._longest_whole:
                self._check_fewer(text, read, sent)


def _may_be_cut(text: str, read: int) -> bool:
    """With no tokenizer: too few tokens for the text, or about as many as contexts tend to hold."""
    is_round = read > 1000 and (read + 8) % 1024 <= 16
    is_few = len(text.split()) > 1.1 * read or len(text) > 7 * read
    return read >= _SMALLEST_CONTEXT and (is_round or is_few)


class MessageCheck(_Check):
    """For a server that renders the messages itself. It stands around an engine's `ask_once`."""

    def __init__(
        self, connection: Connection, ask_once: Callable[[Order], Completion | Refusal]
    ) -> None:
        super().__init__(connection)
        self._ask_once = ask_once

    def _count(self, messages: Sequence[Message], padding: str = "") -> int:
        first = replace(messages[0], content=_fresh() + padding + messages[0].content)
        order = Order("", Prompt("", messages=(first, *messages[1:])), Decoding(), 0, _PROBE_TOKENS)

        def ask() -> int:
            result = self._ask_once(order)
            return result.prompt_tokens if isinstance(result, Completion) else 0

        return self._counted(ask)

    def _is_cut(self, messages: Sequence[Message]) -> bool:
        count = partial(self._count, messages)
        # Some gateways give one count for every prompt.
        return _does_not_grow(plain := count(), count(_PADDING)) and (
            self._count([Message("user", "")]) < plain
        )

    def _ask(self, order: Order) -> Completion | Refusal:
        result, messages = self._ask_once(order), order.prompt.messages
        text = "\n".join(it.content for it in messages)
        if isinstance(result, Completion) and _may_be_cut(text, result.prompt_tokens):
            with self._lock:
                if len(text) > self._longest_whole and self._is_cut(messages):
                    sizes = f"{result.prompt_tokens} tokens of {len(text)} characters"
                    raise self._failure(f"cuts prompts: it read {sizes}", _CUTS)
                self._longest_whole = max(self._longest_whole, len(text))
        return result

    def generate(self, orders: Sequence[Order]) -> Iterator[tuple[Order, Completion | Refusal]]:
        return self._connection.generate(self._ask, orders)
