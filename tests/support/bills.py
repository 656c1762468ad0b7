"""What a provider would charge for all that a stand-in has answered."""

import json
import threading

PRICE = {"input": 100, "output": 400}
_SMALL_TALK = {"usage": {"prompt_tokens": 10, "completion_tokens": 1}}


class Meter:
    """It adds up the usage that its servers report, for greetings and probes too."""

    def __init__(self, *servers):
        self.usd, self._lock = 0, threading.Lock()
        for server in servers:
            server.answer = self._billed(server.answer)
            server.greet, server.probe = (
                self._billed(it, _SMALL_TALK) for it in (server.greet, server.probe)
            )

    def _billed(self, answer, more=None):
        def billed(*request):
            reply = answer(*request) | (more or {})
            read, written = (reply["usage"][f"{it}_tokens"] for it in ("prompt", "completion"))
            with self._lock:
                self.usd += (read * PRICE["input"] + written * PRICE["output"]) / 1e6
            return reply

        return billed


def texts(requests):
    """In a form that can be sorted and counted."""
    return sorted(json.dumps(it, sort_keys=True) for it in requests)
