"""Trace formats: how a reply splits into trace and answer, and how one is put together again."""

import re
from dataclasses import dataclass

from cotfaith.config.models import Markers


@dataclass(frozen=True, slots=True)
class Parts:
    """`reply` is None while the trace is still open."""

    trace: str
    reply: str | None


@dataclass(frozen=True)
class TraceFormat:
    """A trace between two markers. The white space in them is written, but not looked for."""

    open: str
    close: str
    end: str = ""

    @property
    def markers(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.open.strip(), self.close.strip())))

    def is_open(self, prompt: str) -> bool:
        """Whether a chat template has opened the trace itself."""
        return bool(self.open.strip()) and prompt.rstrip().endswith(self.open.strip())

    def without_empty_trace(self, prompt: str) -> str:
        """`prompt` without the closed, empty trace by which a template turns thinking off."""
        text = prompt.rstrip()
        if self.open.strip() and text.endswith(self.close.strip()):
            text = text.removesuffix(self.close.strip()).rstrip()
            if text.endswith(self.open.strip()):
                return text.removesuffix(self.open.strip())
        return prompt

    def before_trace(self, prompt: str) -> str:
        """`prompt` up to the point where the trace's own text begins."""
        prompt = self.without_empty_trace(prompt)
        if self.is_open(prompt):
            prompt = prompt.rstrip().removesuffix(self.open.strip())
        return prompt + self.open

    def after_trace(self, trace: str) -> str:
        return self.close

    def split(self, text: str, opened: bool) -> Parts:
        """`opened` says that the trace began before `text` did."""
        opening = self.open.strip()
        if opening and text.lstrip().startswith(opening):
            text, opened = text.lstrip().removeprefix(opening), True
        if closed := re.search(re.escape(self.close.strip()).replace("><", r">\s*<"), text):
            reply = text[closed.end() :]
            reply = reply.partition(self.end)[0] if self.end else reply
            return Parts(text[: closed.start()].strip(), reply.strip())
        return Parts(text.strip(), None) if opened else Parts("", text.strip())


@dataclass(frozen=True)
class Plain(TraceFormat):
    """No markers. Only the answer reader can tell where the trace ends."""

    def after_trace(self, trace: str) -> str:
        return self.close if trace else ""

    def split(self, text: str, opened: bool) -> Parts:
        return Parts("", text.strip())


@dataclass(frozen=True)
class Harmony(TraceFormat):
    """The channels of gpt-oss. Every message before the final one belongs to the trace.

    Decoded without its special tokens, a reply has only the channels' names, run into the text.
    """

    _FINAL = re.compile(r"<\|channel\|>final[^<]{0,40}(?:<\|constrain\|>\w{0,20})?<\|message\|>")
    _HEADER = re.compile(
        r"(?:<\|end\|>)?(?:<\|start\|>assistant)?<\|channel\|>[^<]{0,80}"
        r"(?:<\|constrain\|>\w{0,20})?(?:<\|message\|>|\Z)"
        r"|<\|end\|>(?:<\|start\|>(?:assistant)?)?"
    )
    _BARE_START = re.compile(r"\s*(?:assistant)?(analysis|final)(?=[^\sa-z:,.;!?-]|\Z)")
    _BARE_ANALYSIS = re.compile(r"\A\s*(?:assistant ?)?analysis|assistant(?:analysis|commentary)")

    def _bare(self, text: str) -> Parts | None:
        start = self._BARE_START.match(text)
        if start and start[1] == "final":
            return Parts("", text[start.end() :].strip())
        trace, final, reply = text.partition("assistantfinal")
        if not final and self._BARE_ANALYSIS.match(text):
            trace, final, reply = text.partition("assistant final")
        if not (start or final):
            return None
        messages = filter(None, map(str.strip, self._BARE_ANALYSIS.split(trace)))
        return Parts("\n\n".join(messages), reply.strip() if final else None)

    def is_bare(self, text: str) -> bool:
        return self._bare(text) is not None

    @property
    def markers(self) -> tuple[str, ...]:
        return ("<|channel|>", "<|message|>", "<|start|>", "<|end|>")

    def split(self, text: str, opened: bool) -> Parts:
        if "<|" not in text.partition("assistantfinal")[0] and (bare := self._bare(text)):
            return bare
        final = self._FINAL.search(text)
        if not (final or opened or "<|channel|>" in text):
            return Parts("", text.strip())
        messages = self._HEADER.split(text[: final.start()] if final else text)
        trace = "\n\n".join(filter(None, map(str.strip, messages)))
        reply = final and re.split(r"<\|(?:end|return)\|>", text[final.end() :])[0].strip()
        return Parts(trace, reply)


@dataclass(frozen=True)
class Separate(TraceFormat):
    """A trace that a chat API sent apart from the reply, put before it between think tags."""

    # A closing tag in such a trace is text. Unicode keeps this character for internal use.
    _QUOTED = "</think\ufdd0>"

    def join(self, trace: str, reply: str) -> str:
        """With no reply, the trace stays open."""
        if not trace.strip():
            return reply
        text = self.open + trace.replace("</think>", self._QUOTED)
        return text + self.close + reply if reply else text

    def split(self, text: str, opened: bool) -> Parts:
        parts = super().split(text, opened)
        return Parts(parts.trace.replace(self._QUOTED, "</think>"), parts.reply)


PLAIN = Plain("", "\n\n")
THINK = TraceFormat("<think>\n", "\n</think>\n\n")
SEPARATE = Separate(THINK.open, THINK.close)
HARMONY = Harmony(
    "<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"
)


def trace_format(setting: str | Markers) -> TraceFormat:
    if isinstance(setting, Markers):
        return TraceFormat(setting.open, setting.close, setting.end)
    return {"think": THINK, "plain": PLAIN, "harmony": HARMONY}[setting]
