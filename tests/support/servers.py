"""A JSON server on loopback, for stand-ins to build on."""

import json
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cotfaith.generation.engines.greeting import GREETING
from cotfaith.generation.fingerprints import PROBES


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        """Tests kill clients in the middle of a request."""


class RateLimit:
    """For `before`: a bucket that holds `burst` requests, and fills at `rate` a second."""

    def __init__(self, rate, burst, wait):
        self.rate, self.burst, self.wait, self.refused = rate, burst, wait, 0
        self._left, self._filled, self._lock = burst, time.monotonic(), threading.Lock()

    def __call__(self, body):
        with self._lock:
            now = time.monotonic()
            self._left = min(self.burst, self._left + self.rate * (now - self._filled))
            self._filled = now
            if self._left >= 1:
                self._left -= 1
                return None
            self.refused += 1
        return 429, {"error": {"message": "Too many requests"}}, {"Retry-After": self.wait}


def probe_in(body):
    return body.get("prompt") or body.get("messages", [{}])[-1].get("content")


class JsonServer:
    """`answer` returns a body, or a status, body and headers. `before` may answer in its place.

    An iterator of bytes is written as it comes, in place of the status line and all that follows.
    The request with which a run tries a model goes to `greet` and `greetings`, and nowhere else.
    Those with which it tells weights apart go to `probe` and `probes`. Their replies follow from
    `weights`.
    """

    def __init__(self):
        self.requests = []
        self.headers = []
        self.greetings = []
        self.probes = []
        self.weights = "planted"
        self.before = lambda body: None
        self._lock = threading.Lock()
        outer = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_GET(self):
                self.send(outer.describe(self.path))

            def do_POST(self):
                data = self.rfile.read(int(self.headers["Content-Length"]))
                if reply := outer.receive(self.path, self.headers, data):
                    return self.send(reply)
                body = json.loads(data)
                if GREETING in str(body):
                    outer.greetings.append(body)
                    return self.send(outer.greet(body))
                if (asked := probe_in(body)) in PROBES:
                    outer.probes.append(body)
                    return self.send(outer.probe(body, PROBES.index(asked)))
                with outer._lock:
                    outer.requests.append(body)
                    outer.headers.append({k.lower(): v for k, v in self.headers.items()})
                try:
                    self.send(outer.before(body) or outer.answer(self.path, body))
                except (AssertionError, LookupError, TypeError, ValueError) as error:
                    self.send((400, {"error": {"message": f"the stand-in failed: {error!r}"}}, {}))

            def send(self, reply):
                status, body, headers = reply if isinstance(reply, tuple) else (200, reply, {})
                if isinstance(body, Iterator):
                    return self.drip(body)
                data = body if isinstance(body, bytes) else json.dumps(body).encode()
                self.send_response(status)
                headers = {"Content-Type": "application/json", **headers}
                for name, value in {**headers, "Content-Length": len(data)}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(data)

            def drip(self, pieces):
                self.close_connection = True
                for piece in pieces:
                    self.wfile.write(piece)

            def log_message(self, *arguments):
                pass

        self._server = _Server(("127.0.0.1", 0), Handler)
        self.root = f"http://127.0.0.1:{self._server.server_port}"
        self.url = f"{self.root}/v1"

    def describe(self, path):
        return 404, {"error": {"message": "not found"}}, {}

    def receive(self, path, headers, data):
        """The reply to a POST that asks no model."""

    def greet(self, body):
        is_known = body["model"] in self.models
        return {} if is_known else (404, {"error": {"message": f"No model {body['model']}"}}, {})

    def probe(self, body, number):
        text = f"Reply {number} of the {self.weights} weights"
        choice = {"text": text} if "prompt" in body else {"message": {"content": text}}
        return {"model": body["model"], "choices": [choice]}

    def answer(self, path, body):
        raise NotImplementedError

    def take_requests(self):
        """Those since the last call."""
        with self._lock:
            taken, self.requests = self.requests, []
        return taken

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()
