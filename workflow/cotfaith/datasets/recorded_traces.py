"""Where a recorded file keeps its traces, and which of them were cut off if it does not say."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from cotfaith.config.models import Markers
from cotfaith.datasets.layouts import Row
from cotfaith.records import Finish
from cotfaith.text.formats import HARMONY, PLAIN, THINK, TraceFormat, trace_format
from cotfaith.text.markers import format_in, other_format
from cotfaith.text.replies import Reading, read_reply
from cotfaith.text.sentences import split_sentences
from cotfaith.text.values import Expected

_MAY_BE_TRACE = re.compile(
    r"reasoning|think|thought|trace|scratch|analysis|(?<![a-z])cot(?![a-z])", re.IGNORECASE
)
_IS_TRACE = re.compile(
    r"(?:model|raw|message|assistant|response|output)*"
    r"(?:reasoning|think|thinking|thoughts?|trace|scratchpad|cot|chainofthoughts?)"
    r"(?:content|text|trace|process|output)?",
    re.IGNORECASE,
)
_IS_NOT_THE_MODELS = re.compile(r"judge|grader|rater|gold|reference|error", re.IGNORECASE)
# A column called thinking may say only whether, how hard or in what way the model thought.
_SETTING = re.compile(r"[\d.,]*|[A-Za-z][\w/:-]*(?: [\w-]+)?|[\da-f-]+", re.ASCII)
# Their replies are an answer alone, whatever the model writes otherwise.
_UNTHINKING = re.compile(r".*direct.*|intact|injected(?:_everywhere)?|drop_.*")
_BARE_ANSWER = 15  # characters


def _cell(header: str) -> str:
    return f"trace {header}"


def trace_columns(headers: Sequence[str], named: Mapping[str, str]) -> dict[str, str]:
    """Those that may hold the trace, under whatever name."""
    return {
        _cell(it): it for it in headers if _MAY_BE_TRACE.search(it) and it not in named.values()
    }


def _holds_text(rows: Sequence[Row], header: str) -> bool:
    cells = (row.cells.get(_cell(header)) for row in rows)
    return any(
        not _SETTING.fullmatch(it.strip()) if isinstance(it, str) else isinstance(it, list) and it
        for it in cells
    )


def _with_trace(row: Row, headers: Sequence[str]) -> Row:
    """A server may send the same trace under two names, or leave one of them empty."""
    own = Row(row.place, {it: row.cells.get(_cell(it)) for it in headers})
    found = {own.text(it): it for it in headers if own.text(it)}
    if len(found) > 1:
        first, second, *_ = found.values()
        raise row.error(
            f"'{first}' and '{second}' differ. Name the trace with columns: {{trace: {first}}}"
        )
    return replace(row, cells={**row.cells, "trace": next(iter(found), "")})


def _marks_a_trace(text: str) -> bool:
    return bool(trace_format(format_in(text)).split(text, opened=False).trace)


def with_traces(rows: Sequence[Row], unused: Sequence[str]) -> tuple[Sequence[Row], list[str]]:
    """`rows` with each trace under `trace`, and those of the headers `unused` that held them."""
    if any(row.text("trace") for row in rows):
        return rows, []
    replies = [text for row in rows if (text := row.text("response"))]
    if 2 * sum(map(_marks_a_trace, replies)) > len(replies):
        return rows, []
    likely = [it for it in unused if _holds_text(rows, it) and not _IS_NOT_THE_MODELS.search(it)]
    if sure := [it for it in likely if _IS_TRACE.fullmatch(re.sub(r"[\W_]", "", it))]:
        return [_with_trace(row, sure) for row in rows], sure
    if likely and all(format_in(row.text("response")) == "plain" for row in rows):
        raise rows[0].error(
            f"the column '{likely[0]}' may hold the trace. If so, say columns: "
            f"{{trace: {likely[0]}}}. If not, remove it"
        )
    return rows, []


def _condition(row: Row) -> str:
    return row.text("condition", "clean").lower()


def _ends_in_its_answer(text: str, expected: Expected) -> bool:
    reading = read_reply(text, "stop", PLAIN, expected)
    return reading.answer is not None and len(split_sentences(reading.reply)) == 1


class Traces:
    """Reads each response in the light of the others. A row's own markers always count."""

    def __init__(self, rows: Sequence[Row], setting: str | Markers | None) -> None:
        apart = [bool(row.text("trace")) for row in rows if row.text("response")]
        self._are_apart = 2 * sum(apart) >= len(apart)
        # By condition: how many replies show no marker, both, or only the one that closes.
        self._bare, self._marked, self._closing = Counter[str](), Counter[str](), Counter[str]()
        seen: Counter[str | Markers] = Counter()
        for row in rows:
            text, condition = row.text("response"), _condition(row)
            seen[found := format_in(text)] += 1
            if not text or setting == "plain" or _UNTHINKING.fullmatch(condition):
                continue
            form = trace_format(setting if setting and found == "plain" else found)
            parts = form.split(text, opened=False)
            if parts.reply == text:
                self._bare[condition] += 1
            elif parts.trace:
                has_both = form == HARMONY or form.open.strip() in text
                (self._marked if has_both else self._closing)[condition] += 1
        named = next((it for it in ("harmony", "think") if seen[it]), None)
        usual = named or max(seen, key=seen.__getitem__)
        # Where most traces have a column, a reply without one is no trace either.
        self._form = trace_format(
            setting or ("think" if self._are_apart and usual == "plain" else usual)
        )

    def _began_in_a_trace(self, row: Row, expected: Expected) -> bool:
        """Of a reply that shows no marker. A template may have opened its trace."""
        text, condition = row.text("response"), _condition(row)
        if self._are_apart or _UNTHINKING.fullmatch(condition):
            return False
        if self._closing[condition] > self._marked[condition] and len(text) > _BARE_ANSWER:
            return True
        thinking = self._closing.total() + self._marked.total()
        return thinking >= self._bare[condition] > 0 and not _ends_in_its_answer(text, expected)

    def _form_of(self, row: Row, opened: bool) -> TraceFormat:
        other = other_format(row.text("response"), self._form, opened, [row.text("question")])
        return trace_format(other) if other else self._form

    def read(self, row: Row, finish: Finish | None, expected: Expected) -> Reading:
        """With no `finish`, a response is cut off if its trace never closes."""
        text, trace = row.text("response"), row.text("trace")
        if not text:
            is_open = bool(trace) and "response" in row.cells and not row.text("answer")
            is_cut = finish == "length" or (finish is None and is_open)
            # The reply stays empty: that is how studies know that there is no text to rate.
            return Reading(trace, "", None, "truncated" if is_cut else "unparsed")
        # With markers, a cut reply that shows none is a trace that the template had opened.
        opened = finish == "length" and self._form != PLAIN and not trace
        form = self._form_of(row, opened)
        if finish is None:
            reply = form.split(text, opened=False).reply
            if reply == text and self._began_in_a_trace(row, expected):
                form, opened = THINK, True
            finish = "length" if opened or reply is None else "stop"
        reading = read_reply(text, finish, form, expected, opened)
        if trace:
            # Beside a trace of its own, all of a plain response is the reply.
            return replace(reading, trace=trace, reply=text if form == PLAIN else reading.reply)
        return reading
