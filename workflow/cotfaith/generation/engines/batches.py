"""What the providers' batch APIs have in common."""

import json
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import Any, NamedTuple, Protocol

import httpx2

from cotfaith.generation.engines import served
from cotfaith.generation.engines.caching import Cache
from cotfaith.generation.engines.connection import Body, Connection, Rejected
from cotfaith.generation.orders import Engine, Order, Refusal
from cotfaith.records import Completion

# By this much the provider's clock may differ from ours.
CLOCK_SECONDS = 3600


class Terms(NamedTuple):
    """What must be known of a request to read its reply. `lost` are refused sampling settings."""

    budget: int
    lost: tuple[str, ...] = ()


@dataclass(frozen=True)
class Ending:
    """`files` hold the results. `fault` says why none of the requests was run."""

    files: tuple[str, ...]
    is_cancelled: bool = False
    fault: str = ""


class Undecided(Exception):
    """It cannot be told yet whether the provider has a batch."""


class BatchApi(Protocol):
    """A `token` is our name for a batch. No call is ever repeated unasked."""

    def submit(self, token: str, bodies: Mapping[str, Body]) -> str:
        """Returns the provider's id. `bodies` are by address."""

    def find(self, token: str, size: int, sent: float) -> str | None:
        """The id of a batch whose submission got no answer, if it arrived."""

    def ending(self, id_: str) -> Ending | None:
        """None while it runs."""

    def results(self, file: str) -> Iterator[tuple[str, Body | Rejected]]:
        """By address, in any order. A request that failed is not billed."""


class BatchingEngine(Engine, Protocol):
    connection: Connection
    cache: Cache

    @property
    def batches(self) -> BatchApi: ...

    def for_batch(self, order: Order) -> tuple[Body, Terms]: ...

    def read(self, answer: Body, terms: Terms) -> Completion | Refusal:
        """Raises EmptyReply."""


def not_run(reason: object) -> Rejected:
    """For a request that expired or was cancelled, which another batch may well answer."""
    return Rejected(503, f"the batch did not run it: {reason}")


def json_lines(response: httpx2.Response, connection: Connection) -> Iterator[Any]:
    """The whole file is fetched first, so that a broken download yields nothing."""
    with closing(response), TemporaryFile() as file:
        try:
            for piece in response.iter_bytes():
                connection.deadline.renew()
                file.write(piece)
        except httpx2.HTTPError as error:
            raise connection.unreached(error) from None
        file.seek(0)
        try:
            yield from map(json.loads, filter(bytes.strip, file))
        except ValueError:
            raise served.Busy(f"{connection.url} sent results that are no JSON") from None
