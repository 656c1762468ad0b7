"""Anthropic's Message Batches API."""

from collections.abc import Iterator, Mapping
from itertools import takewhile
from urllib.parse import urlsplit

import anthropic
import httpx2
from anthropic.types.messages import MessageBatch

from cotfaith.generation.engines.answers import field
from cotfaith.generation.engines.batches import (
    CLOCK_SECONDS,
    Ending,
    Undecided,
    json_lines,
    not_run,
)
from cotfaith.generation.engines.connection import Body, Connection, Rejected

# What the same error has when it is asked for directly. Any other is a passing one.
_STATUS = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
}


def _size(batch: MessageBatch) -> int:
    counts = batch.request_counts
    return counts.processing + counts.succeeded + counts.errored + counts.canceled + counts.expired


class AnthropicBatches:
    """A batch cannot be given a name, so each of its requests carries the token."""

    def __init__(self, connection: Connection, client: anthropic.Anthropic) -> None:
        self._connection, self._client = connection, client
        self._tokens: dict[str, str] = {}

    def submit(self, token: str, bodies: Mapping[str, Body]) -> str:
        requests = [{"custom_id": f"{token}-{key}", "params": it} for key, it in bodies.items()]
        with self._connection.calling(anthropic):
            return self._client.messages.batches.create(requests=requests).id  # type: ignore[arg-type]

    def _file(self, batch: MessageBatch) -> str:
        """The key goes to no other host than the config's, whichever a gateway passes on."""
        url = batch.results_url or ""
        is_here = urlsplit(url)[:2] == urlsplit(self._connection.url)[:2]
        return url if is_here else f"/v1/messages/batches/{batch.id}/results"

    def _lines(self, file: str) -> Iterator[object]:
        with self._connection.calling(anthropic):
            response = self._client.get(
                file, cast_to=httpx2.Response, stream=True, stream_cls=anthropic.Stream[object]
            )
        assert isinstance(response, httpx2.Response)
        return json_lines(response, self._connection)

    def _token(self, batch: MessageBatch) -> str:
        if batch.id not in self._tokens:
            first = next(self._lines(self._file(batch)), None)
            self._tokens[batch.id] = str(field(first, "custom_id")).partition("-")[0]
        return self._tokens[batch.id]

    def find(self, token: str, size: int, sent: float) -> str | None:
        """Only a batch that has ended shows its requests."""
        slack = CLOCK_SECONDS + self._connection.settings.timeout
        with self._connection.calling(anthropic):
            newest_first = self._client.messages.batches.list(limit=100)
            since = takewhile(lambda it: it.created_at.timestamp() > sent - slack, newest_first)
            alike = [
                it for it in since if _size(it) == size and it.created_at.timestamp() < sent + slack
            ]
        ended = [it for it in alike if it.processing_status == "ended"]
        found = next(
            (it.id for it in ended if not it.archived_at and self._token(it) == token), None
        )
        if not found and len(ended) < len(alike):
            raise Undecided
        return found

    def ending(self, id_: str) -> Ending | None:
        with self._connection.calling(anthropic):
            batch = self._client.messages.batches.retrieve(id_)
        if batch.archived_at:
            raise Rejected(404, "its results are no longer kept")
        if batch.processing_status != "ended":
            return None
        return Ending((self._file(batch),), is_cancelled=bool(batch.cancel_initiated_at))

    def results(self, file: str) -> Iterator[tuple[str, Body | Rejected]]:
        for line in self._lines(file):
            address, result = str(field(line, "custom_id")).partition("-")[2], field(line, "result")
            if field(result, "type") == "succeeded":
                yield address, field(result, "message") or {}
            elif error := field(result, "error", "error"):
                status = _STATUS.get(field(error, "type"), 500)
                yield address, Rejected(status, str(field(error, "message")))
            else:
                yield address, not_run(field(result, "type"))
