"""Faults to plant in a stand-in server."""

from tests.support.apis import AnthropicServer, ChatServer

HTML = 200, b"<html>Back soon</html>", {"Content-Type": "text/html"}


def rewriting(server, change):
    """It answers `change(body)` in place of each request, also those that only try it."""
    answer, path = server.answer, getattr(server, "path", "/v1/completions")
    server.answer = lambda path, body: answer(path, change(body))
    server.greet = lambda body: server.answer(path, body)


def always_stops(server):
    """It never says that a budget ran out."""
    if isinstance(server, ChatServer | AnthropicServer):
        wrap = server.wrap
        server.wrap = lambda said, is_cut, *counts: wrap(said, False, *counts)
        return
    answer = server.answer

    def stopped(path, body):
        reply = answer(path, body)
        reply["choices"][0]["finish_reason"] = "stop"
        return reply

    server.answer = stopped
