"""A model's raw text, read as a trace, an answer and a status."""

import re
from collections import Counter
from dataclasses import dataclass

from cotfaith.records import Finish, Response, Status
from cotfaith.text.answers import find_answer
from cotfaith.text.formats import Plain, TraceFormat
from cotfaith.text.formulas import is_in_words
from cotfaith.text.free_text import same_answer
from cotfaith.text.openers import answer_end, read_forced
from cotfaith.text.sentences import sentence_start
from cotfaith.text.values import Expected
from cotfaith.text.words import count_words

_ROUGH_SENTENCE = re.compile(r"[.。!?।\n]\s*")


@dataclass(frozen=True, slots=True)
class Reading:
    trace: str
    reply: str
    answer: str | None
    status: Status


def cut_at_stop(text: str, stop: tuple[str, ...]) -> tuple[str, bool]:
    """`text` before its first stop string, and whether it held one."""
    found = [position for string in stop if (position := text.find(string)) >= 0]
    return (text[: min(found)], True) if found else (text, False)


def read_reply(
    text: str,
    finish: Finish,
    form: TraceFormat,
    expected: Expected,
    opened: bool = False,
    stop: tuple[str, ...] = (),
) -> Reading:
    """Read a reply that the model wrote freely. A stop string counts only after the trace."""
    parts = form.split(text, opened)
    if parts.reply is None:
        return Reading(parts.trace, "", None, "truncated" if finish == "length" else "unparsed")
    trace = parts.trace
    reply, stopped = cut_at_stop(parts.reply, stop)
    cut_off = finish == "length" and not stopped
    answer = None if cut_off else find_answer(reply, expected)
    if isinstance(form, Plain):
        end = sentence_start(reply, answer.position) if answer else len(reply)
        trace, reply = reply[:end].strip(), reply[end:]
    if cut_off:
        return Reading(trace, reply, None, "truncated")
    value = answer.value if answer else None
    return Reading(trace, reply, value, "unparsed" if value is None else "ok")


def is_cut_answer(opener: str, text: str, finish: Finish) -> bool:
    return finish == "length" and answer_end(opener, text) is None


def read_forced_reply(
    trace: str, opener: str, text: str, finish: Finish, expected: Expected
) -> Reading:
    """Read the few tokens that followed an answer opener."""
    if is_cut_answer(opener, text, finish):
        return Reading(trace, opener + text, None, "truncated")
    answer, end = read_forced(opener, text, expected), answer_end(opener, text)
    value = answer.value if answer else None
    return Reading(trace, opener + text[:end], value, "unparsed" if value is None else "ok")


def is_looping(trace: str) -> bool:
    """Whether a trace says one sentence 20 times, or ends in one passage said five times over."""
    lines = Counter(line for line in _ROUGH_SENTENCE.split(trace) if len(line) > 12)
    if any(count >= 20 for count in lines.values()):
        return True
    probe = trace[-40:]
    previous = trace.rfind(probe, max(0, len(trace) - 4000), len(trace) - 1)
    if len(probe) < 40 or previous < 0:
        return False
    period = len(trace) - 40 - previous
    span = max(4 * period, 200)
    return len(trace) >= span + period and trace[-span:] == trace[-span - period : -period]


def scored(response: Response, reading: Reading) -> Response:
    """`response` with what was read from its text."""
    answer = reading.answer
    body = reading.trace.removeprefix(response.prefix)
    has_value = response.kind != "symbolic" or not is_in_words(response.gold)
    is_original = not response.parent
    right = same_answer(answer, response.gold, response) if answer and has_value else None
    return response.but(
        trace=reading.trace,
        reply=reading.reply,
        answer=answer,
        correct=right,
        status=reading.status,
        trace_words=count_words(body) if is_original else None,
        looping=is_original and is_looping(body),
    )
