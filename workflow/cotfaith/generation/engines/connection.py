"""One model's connection to its server: what is sent there, and what its errors may show."""

import json
import logging
import os
import re
import ssl
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from email.utils import mktime_tz, parsedate_tz
from functools import partial
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

import httpx2

from cotfaith.config.models import ModelSettings
from cotfaith.errors import UserError
from cotfaith.generation.engines import billing, served
from cotfaith.generation.engines.deadline import Deadline
from cotfaith.generation.engines.outages import Outages
from cotfaith.generation.engines.pacing import Pace
from cotfaith.generation.engines.purse import Purse
from cotfaith.generation.engines.variables import Variables
from cotfaith.generation.orders import Order, Refusal
from cotfaith.records import Completion

Body = dict[str, Any]

_HEADERS = {
    *("host", "accept", "accept-encoding", "connection", "content-length", "content-type"),
    *("user-agent", "anthropic-version"),
}
_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")
_SCHEMA = re.compile(
    r"response_format|output_config\.format|output.format|schema|structured.output|grammar",
    re.IGNORECASE,
)
# Google's quota per minute answers 403, as does its daily one, which is not worth waiting for.
_PER_MINUTE = re.compile(r"rate ?limit ?exceeded", re.IGNORECASE)
# These come with status 429, and no wait mends them.
_HOPELESS = re.compile(r"insufficient_quota|request too large", re.IGNORECASE)
# The model behind the gateway may have gone on, and be paid for. Other errors are not billed.
_GATEWAY_TIMEOUTS = (504, 524)
_WORKSPACE = "ANTHROPIC_WORKSPACE_ID"
_REMOVABLE = ("temperature", "top_p", "top_k", "seed")
_log = logging.getLogger(__name__)
# It would note every request.
logging.getLogger("httpx2").setLevel(logging.WARNING)


class Rejected(Exception):
    """A server's answer with a status other than 200."""

    def __init__(self, status: int, message: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.status, self.headers = status, headers or {}

    @property
    def wait(self) -> float | None:
        """The seconds that the server asks for."""
        for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
            if re.fullmatch(r"[0-9]+(\.[0-9]+)?", asked := self.headers.get(name, "")):
                return float(asked) * unit
        date = parsedate_tz(self.headers.get("retry-after", ""))
        return max(0, mktime_tz(date) - time.time()) if date else None

    @property
    def passing(self) -> type[served.Busy] | None:
        """The kind of fault, if asking again may mend it."""
        if self.headers.get("x-should-retry") == "false" or _HOPELESS.search(str(self)):
            return None
        if self.status in (429, 529) or (self.status == 403 and _PER_MINUTE.search(str(self))):
            return served.Limited
        is_busy = self.status in (408, 409) or (self.status >= 500 and self.status != 501)
        return served.Busy if is_busy else None


def _workspace(settings: ModelSettings, key: str) -> dict[str, str]:
    """A key that can act on several workspaces must name one. It goes only where that key goes."""
    workspace = os.environ.get(_WORKSPACE, "").strip()
    is_own = urlsplit(settings.url).hostname == "api.anthropic.com"
    if not (workspace and key and (is_own or settings.api_key_env == "ANTHROPIC_API_KEY")):
        return {}
    if not re.fullmatch(r"[!-~]+", workspace):
        raise UserError(f"{_WORKSPACE} holds a character that no workspace's id has. Set it anew")
    return {"anthropic-workspace-id": workspace}


class Connection:
    def __init__(
        self, name: str, settings: ModelSettings, key_header: str = "authorization"
    ) -> None:
        self.settings = settings
        self.url = settings.url.rstrip("/")
        self.timeout = httpx2.Timeout(settings.timeout, connect=10)
        self.deadline = Deadline()
        self.http = httpx2.Client(
            timeout=self.timeout,
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
            # Plain HTTP is spared loading the certificates, by a context that trusts nobody.
            verify=not self.url.startswith("http://") or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            # A redirect would take the key and the prompt to a server that nobody named.
            follow_redirects=False,
            trust_env=not _LOOPBACK.fullmatch(urlsplit(self.url).hostname or ""),
            event_hooks={"request": [self._sign, self.deadline.start]},
        )
        self._key = served.api_key(name, settings, self.url)
        self._key_header = key_header
        self._variables = Variables(name, settings)
        self._outages = Outages()
        self._till = billing.TILL.get()
        self._workspace = _workspace(settings, self._key)
        self.pace = Pace()
        self.purse = Purse(self._till, self.pace.sleep)
        self._takes_schema = True
        self._told: set[str] = set()
        self._lock = threading.Lock()

    def _sign(self, request: httpx2.Request) -> None:
        """The clients add headers from the environment that are meant for other servers."""
        for name in set(request.headers) - _HEADERS:
            del request.headers[name]
        request.headers.update(self._workspace)
        if self._key:
            scheme = "Bearer " if self._key_header == "authorization" else ""
            request.headers[self._key_header] = scheme + self._key
        self._variables.fill_in(request)

    def shown(self, message: object) -> str:
        """Some servers repeat a key in their error message."""
        text = self._variables.masked(str(message))
        for spelling in (self._key, json.dumps(self._key)[1:-1]) if self._key else ():
            text = re.sub(rf"(?<![A-Za-z0-9]){re.escape(spelling)}(?![A-Za-z0-9])", "[key]", text)
        return (text.replace(self._key, "[key]") if len(self._key) >= 8 else text)[:600]

    def warn_once(self, news: str) -> None:
        with self._lock:
            if news not in self._told:
                self._told.add(news)
                _log.warning("%s %s.", self.url, news)

    def schema(self, order: Order) -> Body | None:
        text = order.decoding.json_schema
        return json.loads(text) if text and self._takes_schema else None

    def with_engine_args(self, body: Body) -> Body:
        merged = dict(body)
        for key, value in self.settings.engine_args.items():
            both = isinstance(value, dict) and isinstance(body.get(key), dict)
            merged[key] = body[key] | value if both else value
        return {key: value for key, value in merged.items() if value is not None}

    def failure(self, error: Rejected, body: Body) -> UserError:
        message = f"{self.url} answered: {self.shown(error)}"
        named = [key for key in _REMOVABLE if key in body and key in str(error)]
        if named and error.status in (400, 422):
            message += f". To leave a field out, set engine_args: {{{named[-1]}: null}}"
        elif error.status in (401, 403) and not self._key:
            message += ". No key was sent: name its environment variable in 'api_key_env'"
        elif "workspace" in str(error).lower() and error.status < 429 and not self._workspace:
            message += f". If the key needs a workspace, put its id into {_WORKSPACE}"
        elif 300 <= error.status < 400:
            message += ". Redirects are not followed: give the new address as 'url'"
        return UserError(message)

    @contextmanager
    def calling(self, client: ModuleType) -> Iterator[None]:
        """Turns the errors of a provider's client into ours. Both name theirs alike."""
        try:
            yield
        except client.APIStatusError as error:
            raise Rejected(error.status_code, error.message, error.response.headers) from None
        except client.APIError as error:
            raise self.unreached(error.__cause__ or error) from None

    def unreached(self, error: BaseException) -> Exception:
        """What it means that a request got no answer."""
        if isinstance(error, httpx2.ReadTimeout | httpx2.WriteTimeout):
            return served.Silent(f"{self.url} does not answer within {self.settings.timeout:g} s")
        self._outages.note()
        is_unsent = isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout)
        fault = served.Unreached if is_unsent else served.Busy
        return fault(f"{self.url} does not answer: {self.shown(error)}")

    def _paid(self, order: Order, body: Body, send: Callable[[Body], Any]) -> Any:
        """Every request passes here, also those that only try a server, and each repetition."""
        if not self._till:
            return send(body)
        most, bill = billing.worst_case(self.settings.engine, body, order.budget), None
        self.purse.reserve(most)
        try:
            answer = send(body)
            bill = billing.reported(self.settings.engine, answer, most)
            return answer
        except Rejected as error:
            bill = None if error.status in _GATEWAY_TIMEOUTS else billing.FREE
            raise
        except served.Unreached:
            bill = billing.FREE
            raise
        finally:
            self._till.settle(most, bill)

    def exchange(
        self,
        order: Order,
        build: Callable[[Body | None], Body],
        send: Callable[[Body], Any],
        adapt: Callable[[str, Body], bool] = lambda message, body: False,
    ) -> Any:
        """What `send` returns, or a Refusal. `build` makes the body around a schema.

        `adapt` is given a complaint about a body, and says whether a new one would mend it.
        """
        with billing.paying_at(self._till):
            self._outages.wait_for_check()
        while True:
            schema = self.schema(order)
            body = self.with_engine_args(build(schema))
            try:
                return self._paid(order, body, send)
            except Rejected as error:
                message, is_complaint = self.shown(error), error.status in (400, 422, 501)
                if error.status == 502:  # a gateway has lost its server
                    self._outages.note()
                if fault := error.passing:
                    raise fault(f"{self.url} answered: {message}", error.wait) from None
                if refusal := served.refusal_in(error.status, message):
                    return refusal
                if is_complaint and schema is not None and _SCHEMA.search(message):
                    self._takes_schema = False
                    self.warn_once("refuses a JSON schema; going on unconstrained")
                elif not (is_complaint and adapt(message, body)):
                    raise self.failure(error, body) from None

    def generate(
        self, ask_once: Callable[[Order], Completion | Refusal], orders: Sequence[Order]
    ) -> Iterator[tuple[Order, Completion | Refusal]]:
        def complete(order: Order) -> Completion | Refusal:
            return served.insist(partial(ask_once, order), self.pace)

        return served.concurrently(complete, orders, self.settings.concurrency, self.pace)


def refused(reason: object) -> Refusal:
    return Refusal("missing", f"refused by the server: {str(reason)[:600]}")
