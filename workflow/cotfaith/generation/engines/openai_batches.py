"""OpenAI's Batch API, whose requests and results are files."""

import json
from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import Final

import httpx2
import openai

from cotfaith.generation.engines.answers import field
from cotfaith.generation.engines.batches import CLOCK_SECONDS, Ending, json_lines, not_run
from cotfaith.generation.engines.connection import Body, Connection, Rejected

_ENDPOINT: Final = "/v1/chat/completions"
_ENDED = ("completed", "failed", "expired", "cancelled")


class OpenAiBatches:
    def __init__(self, connection: Connection, client: openai.OpenAI) -> None:
        self._connection, self._client = connection, client

    def submit(self, token: str, bodies: Mapping[str, Body]) -> str:
        lines = (
            json.dumps({"custom_id": address, "method": "POST", "url": _ENDPOINT, "body": body})
            for address, body in bodies.items()
        )
        content = "".join(f"{it}\n" for it in lines).encode()
        with self._connection.calling(openai):
            file = self._client.files.create(file=(f"{token}.jsonl", content), purpose="batch")
            return self._client.batches.create(
                input_file_id=file.id,
                endpoint=_ENDPOINT,
                completion_window="24h",
                metadata={"cotfaith": token},
            ).id

    def find(self, token: str, size: int, sent: float) -> str | None:
        with self._connection.calling(openai):
            newest_first = self._client.batches.list(limit=100)
            since = takewhile(lambda it: it.created_at > sent - CLOCK_SECONDS, newest_first)
            return next((it.id for it in since if field(it.metadata, "cotfaith") == token), None)

    def ending(self, id_: str) -> Ending | None:
        with self._connection.calling(openai):
            batch = self._client.batches.retrieve(id_)
        if batch.status not in _ENDED:
            return None
        files = tuple(filter(None, (batch.output_file_id, batch.error_file_id)))
        if batch.status == "failed" and not files:
            errors = (batch.errors and batch.errors.data) or []
            return Ending(
                (), fault=f"{errors[0].code}: {errors[0].message}" if errors else "failed"
            )
        return Ending(files, is_cancelled=batch.status == "cancelled")

    def results(self, file: str) -> Iterator[tuple[str, Body | Rejected]]:
        with self._connection.calling(openai):
            response = self._client.get(
                f"/files/{file}/content",
                cast_to=httpx2.Response,
                stream=True,
                stream_cls=openai.Stream[object],
            )
        assert isinstance(response, httpx2.Response)
        for line in json_lines(response, self._connection):
            address, body = str(field(line, "custom_id")), field(line, "response", "body")
            status = field(line, "response", "status_code")
            if status == 200:
                yield address, body or {}
            elif isinstance(status, int):
                yield address, Rejected(status, str(field(body, "error") or body))
            else:
                yield address, not_run(field(line, "error", "code"))
