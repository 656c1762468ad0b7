"""The stand-ins for the two large providers, with their batch APIs as documented.

A batch runs when it is first asked after, unless the server `holds` it. `fate` may give a request
of a batch an error in place of its reply, or "expired". `arrived` is called with each new batch,
and may answer its submission. `usd` is the provider's bill, and `billed` the requests on it.
"""

import json
import re
import threading
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email import message_from_bytes
from urllib.parse import parse_qs, urlsplit

from tests.support.apis import AnthropicServer, ChatServer, error, event_stream, joined
from tests.support.bills import PRICE

_PAGE = 2


@dataclass
class Batch:
    id: str
    requests: dict
    metadata: dict | None = None
    created: float = field(default_factory=time.time)
    results: dict | None = None
    is_cancelled: bool = False
    is_gone: bool = False
    fault: str = ""


def _lines(rows):
    """Results come in any order, and a line may hold what Unicode takes for a line's end."""
    text = "".join(json.dumps(it, ensure_ascii=False) + "\n" for it in reversed(rows))
    return 200, text.encode(), {"Content-Type": "application/binary"}


class _Batching:
    def __init__(self, models=None):
        super().__init__(models)
        self.batches, self.billed, self.usd = {}, [], 0
        self.holds, self.queue_limit = False, None
        self.fate = self.arrived = lambda it: None
        self._own, self._running = threading.local(), threading.RLock()

    def _small_talk(self):
        self.usd += (10 * PRICE["input"] + PRICE["output"]) / 1e6
        return {"usage": self.usage(10, 1), "stop_reason": "end_turn"}

    def greet(self, body):
        return super().greet(body) or self._small_talk()

    def probe(self, body, number):
        return super().probe(body, number) | self._small_talk()

    def answer(self, path, body):
        self._own.body = body
        return super().answer(path, body)

    @property
    def in_batch(self):
        return getattr(self._own, "in_batch", False)

    def bill(self, body, read, written):
        share = 0.5 if self.in_batch else 1
        with self._running:
            self.billed.append(joined(body["messages"][-1]["content"]))
            self.usd += share * (read * PRICE["input"] + written * PRICE["output"]) / 1e6

    def _is_full(self, requests):
        queued = sum(len(it.requests) for it in self.batches.values() if it.results is None)
        return self.queue_limit is not None and queued + len(requests) > self.queue_limit

    def _add(self, requests, **more):
        batch = Batch(f"batch_{len(self.batches)}", requests, **more)
        self.batches[batch.id] = batch
        return self.arrived(batch) or self.shown(batch)

    def run(self, batch):
        with self._running:
            if batch.results is None and not self.holds:
                self._own.in_batch = True
                batch.results = {
                    name: self.fate(body) or self.before(body) or self._answer_in_batch(body)
                    for name, body in batch.requests.items()
                }
                self._own.in_batch = False
        return batch

    def _page(self, after):
        """The newest first."""
        ids = list(reversed(self.batches))
        rest = ids[ids.index(after[0]) + 1 :] if after else ids
        page = rest[:_PAGE]
        data = [self.shown(self.run(self.batches[it])) for it in page]
        return {"data": data, "has_more": len(rest) > _PAGE, "last_id": page[-1] if page else None}

    def describe(self, path):
        parts = urlsplit(path)
        if parts.path == self.batch_path:
            return self._page(parse_qs(parts.query).get(self.cursor))
        found = re.search(r"batch_\d+", path)
        if not found or found[0] not in self.batches:
            return super().describe(path)
        batch = self.run(self.batches[found[0]])
        if path == f"{self.batch_path}/{batch.id}":
            return self.shown(batch)
        return super().describe(path) if batch.is_gone else self.download(batch, path)


class AnthropicBatchServer(_Batching, AnthropicServer):
    batch_path, cursor = "/v1/messages/batches", "after_id"

    def usage(self, read, written):
        return {"input_tokens": read, "output_tokens": written}

    def _answer_in_batch(self, body):
        assert "stream" not in body
        return self.answer(self.path, body | {"stream": True})

    def wrap(self, said, is_cut, read, written):
        self.bill(self._own.body, read, written)
        if not self.in_batch:
            return event_stream(self.events(said, is_cut, read, written))
        blocks = (("thinking", said.trace), ("text", said.text))
        thought = {"output_tokens_details": {"thinking_tokens": said.thought}}
        return {
            "type": "message",
            "content": [{"type": kind, kind: text} for kind, text in blocks if text],
            "stop_reason": "refusal" if said.refuses else "max_tokens" if is_cut else "end_turn",
            "usage": self.usage(read, written) | thought,
        }

    def receive(self, path, headers, data):
        if path != self.batch_path:
            return None
        listed = json.loads(data)["requests"]
        requests = {it["custom_id"]: it["params"] for it in listed}
        are_valid = all(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", it) for it in requests)
        if not (are_valid and headers["anthropic-version"] and len(requests) == len(listed)):
            return error(400, "invalid requests")
        return error(429, "The queue is full") if self._is_full(requests) else self._add(requests)

    def shown(self, batch):
        created = datetime.fromtimestamp(batch.created, UTC).isoformat()
        has_ended = batch.results is not None
        counts = dict.fromkeys(("processing", "succeeded", "errored", "canceled", "expired"), 0)
        return {
            "id": batch.id,
            "type": "message_batch",
            "created_at": created,
            "processing_status": "ended" if has_ended else "in_progress",
            "request_counts": counts
            | {"succeeded" if has_ended else "processing": len(batch.requests)},
            "archived_at": created if batch.is_gone else None,
            "cancel_initiated_at": created if batch.is_cancelled else None,
            "results_url": f"{self.root}/downloads/{batch.id}" if has_ended else None,
        }

    def _result(self, batch, reply):
        if reply == "expired":
            return {"type": "canceled" if batch.is_cancelled else "expired"}
        if not isinstance(reply, tuple):
            return {"type": "succeeded", "message": reply}
        kind = "invalid_request_error" if reply[0] == 400 else "api_error"
        details = {"type": kind, **reply[1]["error"]}
        return {"type": "errored", "error": {"type": "error", "error": details}}

    def download(self, batch, path):
        results = batch.results.items()
        return _lines(
            [{"custom_id": key, "result": self._result(batch, it)} for key, it in results]
        )


class OpenAiBatchServer(_Batching, ChatServer):
    batch_path, cursor = "/v1/batches", "after"

    def __init__(self, models=None):
        super().__init__(models)
        self.files = []

    def usage(self, read, written):
        return {"prompt_tokens": read, "completion_tokens": written}

    def _answer_in_batch(self, body):
        return self.answer(self.path, body)

    def wrap(self, said, is_cut, read, written):
        self.bill(self._own.body, read, written)
        return super().wrap(said, is_cut, read, written)

    def _upload(self, headers, data):
        form = message_from_bytes(f"Content-Type: {headers['Content-Type']}\n\n".encode() + data)
        parts = {
            it.get_param("name", header="content-disposition"): it for it in form.get_payload()
        }
        assert parts["purpose"].get_payload() == "batch"
        assert parts["file"].get_filename().endswith(".jsonl")
        self.files.append(parts["file"].get_payload(decode=True).splitlines())
        return {"id": f"file-{len(self.files) - 1}", "object": "file"}

    def receive(self, path, headers, data):
        if path == "/v1/files":
            return self._upload(headers, data)
        if path != self.batch_path:
            return None
        body = json.loads(data)
        assert (body["endpoint"], body["completion_window"]) == (self.path, "24h")
        lines = list(map(json.loads, self.files[int(body["input_file_id"][5:])]))
        assert {(it["method"], it["url"]) for it in lines} == {("POST", self.path)}
        requests = {it["custom_id"]: it["body"] for it in lines}
        assert len(requests) == len(lines)
        failed = {"fault": "token_limit_exceeded", "results": {}} if self._is_full(requests) else {}
        return self._add(requests, metadata=body.get("metadata"), **failed)

    def _rows(self, batch, kind):
        rows = []
        for name, reply in (batch.results or {}).items():
            if reply == "expired":
                row = {"response": None, "error": {"code": "batch_expired", "message": "Too late."}}
            else:
                status, body = reply[:2] if isinstance(reply, tuple) else (200, reply)
                row = {"response": {"status_code": status, "body": body}, "error": None}
            if isinstance(reply, dict) == (kind == "output"):
                rows.append({"custom_id": name, **row})
        return rows

    def shown(self, batch):
        status = "in_progress"
        if batch.results is not None:
            status = "expired" if "expired" in batch.results.values() else "completed"
            status = "failed" if batch.fault else "cancelled" if batch.is_cancelled else status
        files = (it for it in ("output", "error") if self._rows(batch, it))
        return {
            "id": batch.id,
            "object": "batch",
            "created_at": int(batch.created),
            "status": status,
            "metadata": batch.metadata,
            "errors": {"data": [{"code": batch.fault, "message": "No."}]} if batch.fault else None,
            **{f"{it}_file_id": f"file-{it}-{batch.id}" for it in files},
        }

    def download(self, batch, path):
        return _lines(self._rows(batch, re.fullmatch(r"/v1/files/file-(\w+)-\w+/content", path)[1]))
