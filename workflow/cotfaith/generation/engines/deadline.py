"""A limit on the whole time of a request. An HTTP client's own begins anew with every byte."""

import threading
import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import httpx2


class Deadline(threading.local):
    """Each thread has its own, and reads the answer to its own request."""

    def start(self, request: httpx2.Request) -> None:
        """A client's hook. The request's timeout for one read becomes that for all of them."""
        self._seconds: float = request.extensions["timeout"]["read"]
        request.extensions["trace"] = self._watch
        self.renew()

    def renew(self) -> None:
        self._end = time.monotonic() + self._seconds

    def _watch(self, event: str, details: Mapping[str, Any]) -> None:
        if event.endswith((".connect_tcp.complete", ".start_tls.complete")):
            stream = details["return_value"]
            stream.read = partial(self._read, stream.read)

    def _read(
        self, read: Callable[[int, float], bytes], max_bytes: int, timeout: float | None = None
    ) -> bytes:
        if (left := self._end - time.monotonic()) <= 0:
            raise httpx2.ReadTimeout("timed out")
        return read(max_bytes, left)
