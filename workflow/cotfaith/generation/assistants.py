"""A judge or translator whose replies come through the desk, like any other completion."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cotfaith.config.models import ModelSettings
from cotfaith.config.run import Config
from cotfaith.config.sampling import Sampling, SamplingOverride
from cotfaith.generation.desk import Desk, Pending, Reply
from cotfaith.generation.orders import Refusal
from cotfaith.hashing import seed_from
from cotfaith.kit.assistants import Written
from cotfaith.records import Message, Request

_DEFAULTS = SamplingOverride(temperature=0, top_p=1, max_tokens=4096)
# A chat API's model cannot have its trace closed for it, and thinks out of the same budget.
_WITH_THINKING = 16384


def sampling_of(assistant: ModelSettings) -> Sampling:
    return Sampling.merge(_DEFAULTS, assistant.sampling)


def _is_cut_by_thinking(reply: Reply) -> bool:
    thought = reply.hidden or reply.format.split(reply.text, reply.opens_trace).trace
    return reply.finish == "length" and bool(thought)


@dataclass
class DeskAssistant:
    name: str
    settings: ModelSettings
    config: Config
    desk: Desk

    def _write(self, chat: Sequence[Message], json_schema: str) -> Written:
        sampling = sampling_of(self.settings)
        decoding = replace(sampling.decoding, json_schema=json_schema)
        seed = seed_from(self.config.seed, *(message.content for message in chat))
        request = Request(tuple(chat), decoding, sampling.max_tokens, seed)
        if self.settings.continues:
            # A schema holds from the first token, so the trace is closed before it.
            request = replace(request, trace="", opener="")
        reply = self.desk.ask(request)
        if isinstance(reply, Refusal):
            return Written(None, f"{reply.status}: {reply.note}")
        has_little_room = not self.settings.continues and request.max_tokens < _WITH_THINKING
        if has_little_room and _is_cut_by_thinking(reply):
            reply = self.desk.ask_if_possible(replace(request, max_tokens=_WITH_THINKING)) or reply
        text = reply.format.split(reply.text, reply.opens_trace).reply
        if reply.finish == "length" or text is None:
            return Written(None, f"truncated at {reply.budget} tokens", reply.completion)
        return Written(text, completion=reply.completion)

    def write(self, chats: Sequence[Sequence[Message]], json_schema: str = "") -> list[Written]:
        """All chats are ordered before Pending is raised, so that they run in one batch."""
        written, pending = [], None
        for chat in chats:
            try:
                written.append(self._write(chat, json_schema))
            except Pending as error:
                pending = error
        if pending:
            raise pending
        return written
