"""Engine `google-translate`: Cloud Translation v2, into English.

A request has two messages: `system` holds the code of the source language, and `user` the text.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import httpx2

from cotfaith.config.models import ModelSettings
from cotfaith.errors import UserError
from cotfaith.generation.engines import served
from cotfaith.generation.engines.answers import field
from cotfaith.generation.engines.connection import Body, Connection, Rejected
from cotfaith.generation.orders import Order, Refusal
from cotfaith.records import Completion

PATH = "/language/translate/v2"
# The length that Google recommends. In any script it is far below the limit of 100,000 bytes.
PIECE = 5000

_BREAKS = (r"\n", r"[.!?।؟]\s|[。！？]", r"\s")


def pieces(text: str) -> Iterator[str]:
    """They join to `text`. Each ends with a line if it can, or else with a sentence or a word."""
    start = 0
    while len(text) - start > PIECE:
        window = text[start : start + PIECE]
        ends = ([found.end() for found in re.finditer(it, window)] for it in _BREAKS)
        length = next(filter(None, ends), [PIECE])[-1]
        yield window[:length]
        start += length
    yield text[start:]


def _in_pieces(text: str, translate: Callable[[str], str | Refusal]) -> str | Refusal:
    """The API does not keep the space around a text."""
    english = ""
    for piece in pieces(text):
        if not piece.strip():
            english += piece
            continue
        translated = translate(piece.strip())
        if isinstance(translated, Refusal):
            return translated
        before, after = piece[: -len(piece.lstrip())], piece[len(piece.rstrip()) :]
        if english and not before and not english[-1].isspace():
            before = " "
        english += before + translated.strip() + after
    return english


class TranslateEngine:
    """It has no tokens, so it counts none, and no budget cuts a translation."""

    def __init__(self, name: str, settings: ModelSettings) -> None:
        self._connection = Connection(name, settings, key_header="x-goog-api-key")

    def _send(self, body: Body) -> str:
        url = self._connection.url
        try:
            response = self._connection.http.post(url.removesuffix(PATH) + PATH, json=body)
        except httpx2.HTTPError as error:
            raise self._connection.unreached(error) from None
        if (status := response.status_code) != 200:
            message = f"Error code: {status} - {' '.join(response.text.split())}"
            raise Rejected(status, message, response.headers)
        try:
            text = field(response.json(), "data", "translations", 0, "translatedText")
        except ValueError:
            text = None
        if not isinstance(text, str) or not text.strip():
            raise served.EmptyReply(f"{url} sent no translation")
        return text

    def _translate(self, order: Order, source: str, text: str) -> str | Refusal:
        model = self._connection.settings.model
        body = {"q": [text], "source": source, "target": "en", "format": "text", "model": model}
        translated: str | Refusal = self._connection.exchange(order, lambda _: body, self._send)
        return translated

    def _insist(self, order: Order, source: str, text: str) -> str | Refusal:
        """Piece by piece, so that a fault does not have the earlier ones paid for again."""
        return served.insist(partial(self._translate, order, source, text), self._connection.pace)

    def _complete(
        self, translate: Callable[[Order, str, str], str | Refusal], order: Order
    ) -> Completion | Refusal:
        messages = order.prompt.messages
        if [it.role for it in messages] != ["system", "user"]:
            raise UserError("engine google-translate can only be the 'translator'")
        source, text = (it.content for it in messages)
        if source == "en":  # the API refuses English into English
            return Completion(text, "stop", 0, 0, order.budget)
        with self._connection.purse.in_advance(len(text)):
            english = _in_pieces(text, partial(translate, order, source))
        if isinstance(english, Refusal):
            return english
        return Completion(english, "stop", 0, 0, order.budget)

    def ask_once(self, order: Order) -> Completion | Refusal:
        return self._complete(self._translate, order)

    def generate(self, orders: Sequence[Order]) -> Iterator[tuple[Order, Completion | Refusal]]:
        complete, connection = partial(self._complete, self._insist), self._connection
        return served.concurrently(
            complete, orders, connection.settings.concurrency, connection.pace
        )
