"""Asking a server what stands behind a model's name."""

import math
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import httpx2

from cotfaith.config.keys import masked
from cotfaith.config.models import ModelSettings
from cotfaith.generation.engines import served
from cotfaith.generation.engines.answers import field
from cotfaith.generation.engines.connection import Body, Connection, Rejected
from cotfaith.generation.fingerprints import PROBE_TOKENS, PROBES, Fingerprint, Probe
from cotfaith.generation.orders import Order
from cotfaith.generation.rendering import Prompt
from cotfaith.records import Decoding

_PATHS = {"openai": "/completions", "openai-chat": "/chat/completions", "anthropic": "/v1/messages"}
_LOGPROBS: dict[str, Body] = {"openai": {"logprobs": 1}, "openai-chat": {"logprobs": True}}
_LISTING_SECONDS = 10


class _NoForm(Exception):
    """The server takes the probe in none of its forms."""


def _give_up(complaint: str, body: Body) -> bool:
    raise _NoForm


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _told(name: object) -> str:
    return masked(name) if isinstance(name, str) else ""


def _probe(answer: object) -> Probe:
    choice = field(answer, "choices", 0)
    texts = [field(choice, "message", it) for it in ("reasoning", "reasoning_content")]
    texts = [texts[0] or texts[1], field(choice, "message", "content"), field(choice, "text")]
    texts += [field(it, "thinking") or field(it, "text") for it in _list(field(answer, "content"))]
    scores = field(choice, "logprobs")
    tokens = [(field(it, "token"), field(it, "logprob")) for it in _list(field(scores, "content"))]
    columns = (_list(field(scores, it)) for it in ("tokens", "token_logprobs"))
    return Probe(
        text="".join(it for it in texts if isinstance(it, str)).encode(errors="replace").decode(),
        tokens=[
            (ascii(token), score)
            for token, score in tokens or zip(*columns, strict=False)
            if isinstance(score, int | float) and math.isfinite(score)
        ],
    )


class Fingerprinter:
    def __init__(self, name: str, settings: ModelSettings) -> None:
        self._settings = settings
        self._connection = Connection(name, settings.model_copy(update={"engine_args": {}}))
        self._is_provider = urlsplit(settings.url).hostname in served.HOME_KEYS
        budget = {"max_tokens": PROBE_TOKENS}
        greedy = {**budget, "temperature": 0}
        logprobs = {} if self._is_provider else _LOGPROBS.get(settings.engine, {})
        # A server's rejection leads to the next. `engine_args` may choose the weights.
        self._forms: list[Body] = [
            settings.engine_args | greedy | logprobs,
            settings.engine_args | greedy,
            greedy,
            budget,
            {"max_completion_tokens": PROBE_TOKENS},
        ]

    def _send(self, body: Body) -> Any:
        connection, engine = self._connection, self._settings.engine
        url, headers = connection.url, {}
        if engine == "anthropic":
            url, headers = url.removesuffix("/v1"), {"anthropic-version": "2023-06-01"}
        try:
            response = connection.http.post(url + _PATHS[engine], json=body, headers=headers)
        except httpx2.HTTPError as error:
            raise connection.unreached(error) from None
        if (status := response.status_code) != 200:
            raise Rejected(status, f"Error code: {status} - {response.text}", response.headers)
        try:
            return response.json()
        except ValueError:
            return None

    def _send_in_some_form(self, asked: Body, is_second_try: bool = False) -> Any:
        """Servers refuse a field with any status, also with one that may be a passing fault.

        So a form is given up only for one that is answered, and after such a status only if it
        fails again.
        """
        errors: list[Rejected] = []
        for form in self._forms:
            body = {key: it for key, it in (form | asked).items() if it is not None}
            try:
                answer = self._send(body)
            except Rejected as error:
                if error.status in (401, 429) or error.passing is served.Limited:
                    raise
                errors.append(error)
                continue
            if not is_second_try and any(it.passing for it in errors):
                return self._send_in_some_form(asked, is_second_try=True)
            del self._forms[: len(errors)]
            return answer
        raise next((it for it in errors if it.passing), errors[-1])

    def _ask(self, text: str, retries: int | None) -> Any:
        connection, settings = self._connection, self._settings
        chat = {"messages": [{"role": "user", "content": text}]}
        asked = {"model": settings.model, **({"prompt": text} if settings.continues else chat)}
        order = Order("", Prompt(text), Decoding(), 0, PROBE_TOKENS)
        send = self._send_in_some_form
        ask = partial(connection.exchange, order, lambda _: asked, send, _give_up)
        try:
            return served.insist(ask, connection.pace, retries)
        except (_NoForm, served.EmptyReply):
            return None

    def root(self) -> str:
        """vLLM lists the folder or hub id that it has loaded. This runs no model."""
        connection, name = self._connection, self._settings.model
        try:
            listing = connection.http.get(f"{connection.url}/models", timeout=_LISTING_SECONDS)
            entries = _list(field(listing.json(), "data"))
        except (httpx2.HTTPError, ValueError):
            return ""
        roots = (field(it, "root") for it in entries if field(it, "id") == name)
        return _told(next(roots, None)).rstrip("/")

    def take(self, retries: int | None = None) -> Fingerprint:
        """A provider's own API names the version behind an alias, and repeats no reply exactly."""
        is_provider = self._is_provider
        answers = [self._ask(it, retries) for it in (PROBES[:1] if is_provider else PROBES)]
        model = _told(next(filter(None, (field(it, "model") for it in answers)), None))
        if is_provider:
            return Fingerprint(model=model)
        return Fingerprint(root=self.root(), model=model, probes=list(map(_probe, answers)))
