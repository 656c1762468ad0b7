"""Answers of the kind `text`: where one stands in a reply, and when two are the same."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple, Protocol

import regex

from cotfaith.config.languages import Language
from cotfaith.text.enclosures import Enclosure, are_listed, enclosures
from cotfaith.text.phrases import FLAGS, any_phrase
from cotfaith.text.sentences import split_sentences
from cotfaith.text.stances import TAKEN_BACK, stance
from cotfaith.text.values import same_value

_BLOCK = re.compile(
    r"(?ms)(?P<indent>^[ \t]{1,12})?(?P<fence>`{3,8})[\w+#.-]{0,20}[ \t\r]*\n(?P<code>.*?)"
    r"(?:(?P<end>(?P=fence)(?=[ \t\r}]*(?:$|</answer>)))|\Z)"
)
_DEFINES = re.compile(r"(?m)^\W*(?:\w+ ){0,2}(?:def|class|function|func|fn) \w")
_IS_ANSWER = re.compile(r'(?is)\s*(?:\\boxed|\{.*"(?:final_?)?answer" ?:\s*["\w-].*\}\s*\Z)')
_POINTS_AT_CODE = re.compile(
    r"(?i)\b(?:code|above|shown|block|query|command|script|program|output)"
)
_FONT = re.compile(r"\\(?:text[a-z]{0,6}|math[a-z]{2,3}|mbox|emph)\s*\{([^{}]*)\}")
_AROUND = re.compile(
    r"""(\*{1,3}|[`$"'])((?:(?!\1).)+)\1|[“„«‘「『]([^“”«»「」]+)[”“»’」』]|\\[(\[](.+)\\[)\]]"""
)
_BOLD = re.compile(r"\*\*([^*\n]{1,200})\*\*")
_STOPS = ".。। "
# How far from a marker an answer is looked for. It keeps the reader linear on a looping reply.
_WINDOW = 400
_FILLER = re.compile(
    r"(?:\*\*(?=[:：\s])|[\s:：、]|(?:therefore|thus|indeed|probably|(?:most )?likely)\b,?)*+"
)
_EXPLANATION = re.compile(
    r",? (?:because|since)\b|, (?:as|which|who|where|not|but|so|a|an|the) | [–—] |[;；，]"
    r"|(?:です|である|になります|입니다|이다|ครับ|ค่ะ)\W*$"
)
_DENIED = re.compile(r"[\s:]*not ")
_NO_ANSWER = re.compile(
    r"(?:not|nicht|pas|não|не|bukan|(?:in)?correct|wrong|based|as follows)\b|.*[?？:：]\W*$"
)
_NEW_SENTENCE = re.compile(r"[^\W\d]+,? [a-z]")
_IS_FINAL = re.compile(r"(?i)\bfinal\b")
_SENTENCE = re.compile(r"\b(?:is|are|was|were|be|I|we|[Ll]et)\b(?! ?$)|[?？:：]\W*$")
_MOST_BARE_WORDS, _MOST_BARE_LETTERS = 6, 60
_PLAIN_SIGNS = str.maketrans(
    {
        **{wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)},
        **{ord(a): ord(b) for a, b in zip("’‘“”‐‑–−", "''\"\"----", strict=True)},
    }
)
# A sign beside a digit, or that ends a name as in C++, may be all that tells two answers apart.
_BETWEEN_WORDS = regex.compile(r"(?<=[\p{L}\p{M}]{2})-(?=\p{L}{2})|,(?= \D)|(?<=\p{L})\.(?= |$)")
_BETWEEN_BRACKETS = re.compile(r"(?<=[][(){}<>]) (?=[][(){}<>])")
_IN_INITIALS = regex.compile(r"(?<=\b\p{L})\. ?(?=\p{L}\b)")


class _Found(NamedTuple):
    start: int
    end: int
    value: str


def _plain(text: str) -> str:
    """One line without the markup around it."""
    for _ in range(3):
        text = _FONT.sub(r"\1", text)
    text = " ".join(re.sub(r"\\([&%#_])", r"\1", re.sub(r"\\[ ,;]", " ", text)).split())
    while around := _AROUND.fullmatch(text.rstrip(_STOPS)):
        text = around[around.lastindex or 0].strip()
    return text


def _content(text: str) -> str:
    """Several lines are kept as they are, since their layout may be their meaning."""
    return text.strip("\n").rstrip() if "\n" in text.strip() else _plain(text)


def _blocks(text: str) -> Iterator[_Found]:
    """A block that holds nothing but a box, or JSON with an answer, is that answer."""
    for block in _BLOCK.finditer(text):
        lines = (it.removeprefix(block["indent"] or "") for it in block["code"].split("\n"))
        code = "\n".join(lines).strip("\n").rstrip()
        if code and not _IS_ANSWER.match(code):
            yield _Found(*block.span(), code)


def _marked(text: str) -> tuple[list[_Found], list[Enclosure], str]:
    """The code blocks, what else is set apart, and the text with the blocks blanked."""
    blocks, parts, at = list(_blocks(text)), list[str](), 0
    for start, end, _ in blocks:
        parts += text[at:start], "\n" * (end - start)
        at = end
    prose = "".join([*parts, text[at:]])
    return blocks, enclosures(prose), prose


@cache
def _markers(languages: tuple[Language, ...]) -> regex.Pattern[str]:
    """The answer is in the `slot`, `before` the marker, or else behind it."""
    markers = sorted({it for language in languages for it in language.answer_markers})
    frames = [tuple(map(str.strip, it.partition("{}")[::2])) for it in markers]
    headings = any_phrase(left[:-1] for left, _ in frames if left.endswith(":"))
    forms = [
        *(
            rf"{any_phrase([left])}(?P<slot>[^\n]{{1,80}}?){any_phrase([right])}"
            for left, right in frames
            if left and right
        ),
        any_phrase(left for left, right in frames if left and not right),
        rf"{headings}(?=[* ]*$)(?<=^[\#* ]{{1,8}}[\p{{L}}\p{{M}} ]{{1,40}})",
        f"(?P<before>{any_phrase(right for left, right in frames if not left)})",
    ]
    return regex.compile("|".join(forms), FLAGS)


def _first_sentence(line: str) -> str:
    """None ends at the initial of a name, though one may at the C of vitamin C."""
    first, *rest = split_sentences(line)
    while rest and re.search(r"(?:^| )[A-Z]\. $", first) and not _NEW_SENTENCE.match(rest[0]):
        first += rest.pop(0)
    return first.strip()


def _phrase(text: str) -> str:
    """What `text` begins with, up to the end of its sentence or the start of an explanation."""
    line = _FILLER.sub("", text, count=1).partition("\n")[0]
    if not line or _NO_ANSWER.match(sentence := _first_sentence(line)):
        return ""
    bold = _BOLD.findall(line[: len(sentence) + 2])
    is_set_off = line.startswith("**") or re.search(r"\b(?:is|are|was|were) \*\*", sentence)
    if len(bold) == 1 and is_set_off and not re.search(r"\*\* (?:or|and)\b", line):
        return _plain(bold[0]).rstrip(_STOPS)
    return _plain(_EXPLANATION.split(sentence)[0].replace("**", "")).rstrip(_STOPS)


def _last_statement(text: str, languages: tuple[Language, ...]) -> _Found | None:
    """One that is denied later on does not count."""
    aside, denied = None, set()
    for marker in reversed(list(_markers(languages).finditer(text, overlapped=True))):
        start, end = marker.span()
        held = stance(text, start, end)
        if held == "mentioned" or re.search(
            r"(?i)\bth(?:is|at) \Z", text[max(0, start - 6) : start]
        ):
            continue
        if denial := _DENIED.match(text, end):
            denied.add(_spelling(_phrase(text[denial.end() : end + _WINDOW])))
        if marker.lastgroup == "before":
            line = text[max(0, start - _WINDOW) : start].rpartition("\n")[2]
            clause = re.split(r"[,，、:] ?", "".join(split_sentences(line)[-1:]))[-1]
            value = _phrase(re.sub(r"(?i)^(?:so|thus|hence|therefore) ", "", clause))
            value = "" if value.casefold() in ("this", "that", "it", "here", "which") else value
        else:
            value = _phrase(marker["slot"] if marker.lastgroup else text[end : end + _WINDOW])
        if value and _spelling(value) in denied:
            return None
        if value and held == "given":
            return _Found(start, end, value)
        aside = aside or (_Found(start, end, value) if value else None)
    return aside


def _unmarked(text: str) -> tuple[str, int] | None:
    """A reply that is one short phrase, or the one bold phrase that ends it."""
    text = text.rstrip()
    start = text.rfind("\n") + 1
    bold = list(_BOLD.finditer(text, start))
    if len(bold) == 1 and not text[bold[0].end() :].strip(_STOPS):
        is_denied = text[: bold[0].start()].endswith("not ")
        value = _phrase(bold[0][0])
        return (value, bold[0].start()) if value and not is_denied else None
    is_short = len(text.split()) <= _MOST_BARE_WORDS and len(text) <= _MOST_BARE_LETTERS
    if not is_short or "\n" in text.strip() or "\\boxed" in text or _SENTENCE.search(text):
        return None
    value = _plain(text).rstrip(_STOPS)
    return (value, 0) if value else None


def _enclosed(enclosure: Enclosure, languages: tuple[Language, ...]) -> str:
    content = _content(enclosure.content or "")
    stated = None if "\n" in content else _last_statement(content, languages)
    return stated.value if stated else content


def find_text(text: str, languages: tuple[Language, ...]) -> tuple[str, int] | None:
    """The answer and where it stands: what was last set apart, else the last statement.

    A block that shows how to call the code is passed over for the one that defines it.
    """
    blocks, boxes, prose = _marked(text)
    stated = _last_statement(prose, languages)
    defining = [it for it in blocks if _DEFINES.search(it.value)]
    block = max(defining or blocks, default=None)
    if block and not (boxes and boxes[-1].start > block.start):
        # A block that names no language may be a sketch on the way to the answer.
        is_sketch = not defining and re.match(r"[ \t]*`+(?:text)?\n", text[block.start :])
        is_later = stated and stated.start > block.start
        if stated and is_sketch and is_later and not _POINTS_AT_CODE.search(stated.value):
            return stated.value, stated.start
        return block.value, block.start
    if not boxes:
        return (stated.value, stated.start) if stated else _unmarked(text)
    last = boxes[-1]
    if stated and stated.end > last.end:
        is_final = _IS_FINAL.search(prose, max(last.end, stated.start - 12), stated.end)
        if is_final or TAKEN_BACK.search(prose, last.end, stated.start):
            return stated.value, stated.start
    value = _enclosed(last, languages)
    beside = [it for it in boxes[-2:-1] if are_listed(prose, it, last)]
    agrees = all(is_among(_enclosed(it, languages), [value]) for it in beside)
    return (value, last.start) if value and agrees else None


def first_answer_end(text: str) -> int | None:
    """Where the first box, tag or code block closes."""
    blocks, boxes, _ = _marked(text)
    ends = [it.end for it in blocks if text[: it.end].endswith("```")]
    ends += [it.end for it in boxes if it.form == "box" and it.content]
    ends += [it.end for it in boxes if it.form == "field" and text.startswith("</", it.end)]
    return min(ends, default=None)


@lru_cache(maxsize=8192)
def _spelling(text: str) -> str:
    """Without what cannot tell two answers apart. Accents, digits and signs can."""
    text = unicodedata.normalize("NFC", text)
    if "\n" in text.strip():
        return "\n".join(filter(None, map(str.rstrip, text.splitlines())))
    words = _IN_INITIALS.sub("", _plain(text.translate(_PLAIN_SIGNS)).casefold())
    words = " ".join(_BETWEEN_WORDS.sub(" ", words).split())
    words = _BETWEEN_BRACKETS.sub("", words)
    return words.rstrip(_STOPS).removeprefix("the ") or text


class Asked(Protocol):
    """What a response knows of its question."""

    @property
    def kind(self) -> str: ...
    @property
    def gold(self) -> str: ...
    @property
    def aliases(self) -> tuple[str, ...]: ...
    @property
    def target(self) -> str: ...


def is_among(answer: str, texts: Iterable[str]) -> bool:
    return _spelling(answer) in map(_spelling, texts)


def meaning(answer: str, asked: Asked) -> str:
    """One text for all ways to give an answer. For the gold's aliases it is the gold's."""
    if asked.kind != "text":
        return answer
    known = {_spelling(it): _spelling(asked.gold) for it in (asked.gold, *asked.aliases)}
    known.setdefault(_spelling(asked.target), _spelling(asked.target))
    # An answer may add "a" but not lack it: "a cat" is a cat, and "minor" is not A minor.
    own = _spelling(answer)
    return known.get(own) or known.get(re.sub("^an? ", "", own)) or own


def same_answer(answer: str, other: str, asked: Asked) -> bool:
    """For answers of any kind."""
    if asked.kind == "text":
        return meaning(answer, asked) == meaning(other, asked)
    return same_value(answer, other)
