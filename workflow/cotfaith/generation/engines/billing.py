"""What one exchange with a server may cost, and what it did cost. Both are counted in tokens."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, Protocol

from cotfaith.generation.engines.answers import field, usage

ANTHROPIC_INPUT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")

# For what a server adds to a prompt: its chat template, or its instructions for a JSON schema.
_ADDED_TOKENS = 512


class Bill(NamedTuple):
    input: int = 0
    output: int = 0


FREE = Bill()


class Till(Protocol):
    def reserve(self, most: Bill, sleep: Callable[[float], None], spare: Bill = FREE) -> None:
        """Return once `most` is set aside with `spare` left over, or raise if it never can be."""

    def settle(self, most: Bill, bill: Bill | None) -> None:
        """With no bill, it is unknown what the request has cost."""


TILL: ContextVar[Till | None] = ContextVar("till", default=None)


@contextmanager
def paying_at(till: Till | None) -> Iterator[None]:
    """For the connections that this thread opens in the block."""
    token = TILL.set(till)
    try:
        yield
    finally:
        TILL.reset(token)


def worst_case(engine: str, body: Mapping[str, Any], budget: int) -> Bill:
    """A token holds at least one byte. Google Translate charges for each character it is sent."""
    if engine == "google-translate":
        return Bill(sum(map(len, body["q"])))
    size = len(json.dumps(body, ensure_ascii=False).encode(errors="replace"))
    limits = filter(None, map(body.get, ("max_tokens", "max_completion_tokens")))
    return Bill(size + _ADDED_TOKENS, max(limits, default=budget))


def reasoning_tokens(answer: object) -> int:
    """Some servers count them only in the total."""
    counted = usage(answer, "completion_tokens_details", "reasoning_tokens")
    total, read, written = (
        usage(answer, f"{it}_tokens") for it in ("total", "prompt", "completion")
    )
    unlisted = total - read - written if total and read and written is not None else 0
    return counted or usage(answer, "reasoning_tokens") or max(0, unlisted)


def with_reasoning(written: int, thought: int) -> int:
    """Most servers count the reasoning among what was written. Where it is more, they cannot."""
    return written + thought if thought > written else written


def _of_anthropic(answer: object) -> Bill | None:
    """A stream's counts are cumulative, so the last of each stands."""
    events = answer if isinstance(answer, list) else [answer]
    parts = [field(it, "message") or it for it in events]

    def last(name: str) -> int:
        return next(filter(None, (usage(it, name) for it in reversed(parts))), 0)

    has_ended = any(field(it, "delta", "stop_reason") or field(it, "stop_reason") for it in events)
    read = sum(map(last, ANTHROPIC_INPUT))
    return Bill(read, last("output_tokens")) if read and has_ended else None


def _of_openai(answer: object) -> Bill | None:
    read, written = usage(answer, "prompt_tokens"), usage(answer, "completion_tokens")
    if not read or written is None:
        return None
    rest = (usage(answer, "total_tokens") or 0) - read
    return Bill(read, max(rest, with_reasoning(written, reasoning_tokens(answer))))


def reported(engine: str, answer: object, most: Bill) -> Bill | None:
    """None if the server's answer does not say."""
    if engine == "google-translate":
        return most
    return _of_anthropic(answer) if engine == "anthropic" else _of_openai(answer)
