"""Stand-ins for the APIs that take messages, written from their documentation.

`models` maps a name to f(messages) -> reply, where messages are `Message` records with any system
prompt first. A reply is a string, a `Said`, or a (status, body, headers) tuple that is sent as it
is. One character counts as one token.
"""

import json
from dataclasses import dataclass

from cotfaith.records import Message
from tests.support.servers import JsonServer


@dataclass(frozen=True)
class Said:
    """A reply whose trace is sent apart from it, or one that the model declines to give.

    `unsent` are further tokens of reasoning, which are counted and kept back.
    """

    text: str = ""
    trace: str = ""
    refuses: bool = False
    unsent: int = 0

    @property
    def thought(self):
        """A trace that is sent counts as prose does, at four characters a token."""
        return self.unsent + len(self.trace) // 4


def refusing(*fields):
    """For `before`: a model that takes none of these fields, and names the first that it meets."""
    return lambda body: next(
        (error(400, f"`{it}` is deprecated for this model.") for it in fields if it in body), None
    )


def error(status, message, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return status, {"error": {"message": message}}, headers


def joined(content):
    return content if isinstance(content, str) else "".join(it["text"] for it in content)


class _Api(JsonServer):
    engine = ""

    def __init__(self, models=None):
        super().__init__()
        self.models = dict(models or {})

    def settings(self, name, **more):
        """The config of one of its models."""
        return {"model": name, "engine": self.engine, "url": self.url, **more}


class _ChatApi(_Api):
    def answer(self, path, body):
        assert path == self.path, path
        if body["model"] not in self.models:
            return error(404, f"The model {body['model']} does not exist")
        system = [Message("system", body["system"])] if "system" in body else []
        messages = (
            *system,
            *(Message(it["role"], joined(it["content"])) for it in body["messages"]),
        )
        said = self.models[body["model"]](messages)
        if isinstance(said, tuple):
            return said
        said = Said(said) if isinstance(said, str) else said
        whole = said.unsent + len(said.trace + said.text)
        limit = min(body.get("max_tokens") or body.get("max_completion_tokens") or whole, whole)
        unsent = min(said.unsent, limit)
        shown = limit - unsent
        text = said.text[: max(0, shown - len(said.trace))]
        cut = Said(text, said.trace[:shown], said.refuses, unsent)
        return self.wrap(cut, limit < whole, sum(len(it.content) for it in messages), limit)


class ChatServer(_ChatApi):
    engine, path = "openai-chat", "/v1/chat/completions"
    trace_field = "reasoning"

    def wrap(self, said, is_cut, read, written):
        message = {
            "role": "assistant",
            "content": said.text or None,
            "refusal": "I decline." if said.refuses else None,
            self.trace_field: said.trace or None,
        }
        usage = {"prompt_tokens": read, "completion_tokens": written}
        return {
            "choices": [{"message": message, "finish_reason": "length" if is_cut else "stop"}],
            "usage": usage | {"completion_tokens_details": {"reasoning_tokens": said.thought}},
        }


def event_stream(events):
    text = "".join(f"event: {it['type']}\ndata: {json.dumps(it)}\n\n" for it in events)
    return 200, text.encode(), {"Content-Type": "text/event-stream"}


class AnthropicServer(_ChatApi):
    engine, path = "anthropic", "/v1/messages"

    def answer(self, path, body):
        assert body["stream"] and body["max_tokens"] and "seed" not in body
        assert all(message["role"] != "system" for message in body["messages"])
        return super().answer(path, body)

    def events(self, said, is_cut=False, read=1, written=1):
        usage = {"input_tokens": read, "output_tokens": 1}
        yield {"type": "message_start", "message": {"content": [], "usage": usage}}
        yield {"type": "ping"}
        blocks = [it for it in (("thinking", said.trace), ("text", said.text)) if it[1]]
        for index, (kind, text) in enumerate(blocks):
            block = {"type": kind, kind: ""}
            yield {"type": "content_block_start", "index": index, "content_block": block}
            for piece in (text[:3], text[3:]):
                delta = {"type": f"{kind}_delta", kind: piece}
                yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        reason = "refusal" if said.refuses else "max_tokens" if is_cut else "end_turn"
        usage = {
            "output_tokens": written,
            "output_tokens_details": {"thinking_tokens": said.thought},
        }
        ending = {"delta": {"stop_reason": reason}, "usage": usage}
        yield {"type": "message_delta", **ending}
        yield {"type": "message_stop"}

    def wrap(self, *reply):
        return event_stream(self.events(*reply))


class TranslateServer(_Api):
    """A model is given the source language as `system`, and the text. Google's own is `nmt`."""

    engine = "google-translate"

    def __init__(self, models=None):
        super().__init__(models)
        self.url = self.root

    def answer(self, path, body):
        assert path == "/language/translate/v2", path
        # With no format, the API reads and writes HTML.
        assert (body["target"], body["format"]) == ("en", "text")
        if sum(len(text.encode()) for text in body["q"]) > 100_000:
            return error(400, "Text too long")
        if body["source"] == body["target"]:
            return error(400, "Bad language pair: en|en")
        if body["model"] not in self.models:
            return error(400, "Invalid Value")
        translate, source = self.models[body["model"]], Message("system", body["source"])
        texts = [translate((source, Message("user", text))) for text in body["q"]]
        failure = next((text for text in texts if isinstance(text, tuple)), None)
        return failure or {"data": {"translations": [{"translatedText": it} for it in texts]}}
