"""One tiny request, which shows whether a server knows a model's name and takes the key."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from cotfaith.config.models import ModelSettings
from cotfaith.errors import UserError
from cotfaith.generation.engines import open_message_api, served
from cotfaith.generation.engines.connection import Connection
from cotfaith.generation.engines.pacing import Pace
from cotfaith.generation.orders import Order
from cotfaith.generation.rendering import Prompt
from cotfaith.records import Decoding, Message

GREETING = "Antworte nur mit OK."

_TOKENS = 16
_SECONDS = 30
_RETRIES = 3
# A model that thinks may object to so small a budget. It has then been found.
_BUDGET = re.compile(r"max_(completion_|output_)?tokens|budget_tokens")


def _request(name: str, settings: ModelSettings) -> Callable[[], object]:
    source = [Message("system", "de")] * (settings.engine == "google-translate")
    prompt = Prompt(GREETING, messages=(*source, Message("user", GREETING)))
    order = Order("", prompt, Decoding(), 0, _TOKENS)
    if not settings.continues:
        return partial(open_message_api(name, settings).ask_once, order)
    from cotfaith.generation.engines.openai_client import OpenAiClient

    connection = Connection(name, settings)
    body = {"model": settings.model, "prompt": GREETING, "max_tokens": 1}
    send = partial(OpenAiClient(connection).post, "/completions")
    return partial(connection.exchange, order, lambda _: body, send)


def greet(name: str, settings: ModelSettings, may_be_slow: bool = True) -> None:
    """A server that is merely slow or at its limit passes: a job knows how to wait for it."""
    ask = _request(name, settings.model_copy(update={"timeout": min(settings.timeout, _SECONDS)}))
    slowness = [served.Silent] if may_be_slow else []

    def ask_once() -> None:
        with suppress(served.Limited, served.EmptyReply, *slowness):
            ask()

    try:
        served.insist(ask_once, Pace(), _RETRIES)
    except UserError as error:
        if not _BUDGET.search(str(error)):
            raise UserError(f"{name}: {error}") from None
