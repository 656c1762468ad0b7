"""What one exchange with a server may cost, and what it did cost. Both are counted in tokens."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, Protocol
from urllib.parse import urlsplit

from cotfaith.config.models import ModelSettings
from cotfaith.generation.engines.answers import field, usage

ANTHROPIC_INPUT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")

# For what a server adds to a prompt: its chat template, or its instructions for a JSON schema.
_ADDED_TOKENS = 512
# What writing a token to the cache costs beyond reading it, for minutes and for an hour.
_WRITING, _WRITING_FOR_AN_HOUR = 0.25, 1.0
# No model of Anthropic's charges more for a cached token.
_ANTHROPIC_CACHED = 0.1


class Bill(NamedTuple):
    """Of `input`, `cached` came from the cache. `surcharge` is for writing to it, in tokens."""

    input: int = 0
    output: int = 0
    cached: int = 0
    surcharge: float = 0

    def plus(self, other: "Bill", times: int = 1) -> "Bill":
        return Bill._make(own + times * it for own, it in zip(self, other, strict=True))

    def usd(self, settings: ModelSettings) -> float:
        """When asked for directly."""
        price = settings.price
        assert price
        is_anthropic = urlsplit(settings.url).hostname == "api.anthropic.com"
        usual = price.input * (_ANTHROPIC_CACHED if is_anthropic else 1)
        of_cached = self.cached * (usual if price.cached is None else price.cached) / 1e6
        return price.of(self.input - self.cached + self.surcharge, self.output) + of_cached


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
    text = json.dumps(body, ensure_ascii=False)
    size = len(text.encode(errors="replace")) + _ADDED_TOKENS
    may_write = '"cache_control":' in text or '"prompt_cache_' in text
    rate = _WRITING_FOR_AN_HOUR if '"ttl": "1h"' in text else _WRITING * may_write
    limits = filter(None, map(body.get, ("max_tokens", "max_completion_tokens")))
    return Bill(size, max(limits, default=budget), surcharge=rate * size)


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

    def last(*path: str) -> int:
        return next(filter(None, (usage(it, *path) for it in reversed(parts))), 0)

    has_ended = any(field(it, "delta", "stop_reason") or field(it, "stop_reason") for it in events)
    read = sum(map(last, ANTHROPIC_INPUT))
    if not (read and has_ended):
        return None
    for_an_hour = last("cache_creation", "ephemeral_1h_input_tokens")
    for_minutes = last("cache_creation_input_tokens") - for_an_hour
    surcharge = for_minutes * _WRITING + for_an_hour * _WRITING_FOR_AN_HOUR
    return Bill(read, last("output_tokens"), last("cache_read_input_tokens"), surcharge)


def _of_openai(answer: object) -> Bill | None:
    read, written = usage(answer, "prompt_tokens"), usage(answer, "completion_tokens")
    if not read or written is None:
        return None
    rest = (usage(answer, "total_tokens") or 0) - read
    output = max(rest, with_reasoning(written, reasoning_tokens(answer)))
    cached, to_cache = (
        usage(answer, "prompt_tokens_details", it) or 0
        for it in ("cached_tokens", "cache_write_tokens")
    )
    return Bill(read, output, min(cached, read), to_cache * _WRITING)


def reported(engine: str, answer: object, most: Bill) -> Bill | None:
    """None if the server's answer does not say."""
    if engine == "google-translate":
        return most
    return _of_anthropic(answer) if engine == "anthropic" else _of_openai(answer)
