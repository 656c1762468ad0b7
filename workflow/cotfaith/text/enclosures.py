"""What a reply sets apart as its answer: in a box, in tags, in JSON or behind `####`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

_END_OF_TURN = re.compile(
    r"<[|｜](?:im_end|eo[tm](?:_id)?|end_?of_?(?:text|turn)(?:_token)?|end▁of▁sentence)[|｜]>"
    r"|</s>|<eos>|<end_of_turn>",
    re.IGNORECASE,
)
_BRACE = re.compile(r"\\(?:boxed|fbox)\s*\{|\\[\\{}]|[{}]")
_NAME = r"(?:final[_ -]?)?answer"
_TAG = rf"[<\[]/?{_NAME}[>\]]|<\|(?:begin|end)_of_box\|>"
# Each form has one group, its content. A stop string may have taken the closing tag.
_FIELD = re.compile(
    rf"""(?:<{_NAME}>|<\|begin_of_box\|>)((?:(?!{_TAG})[\s\S])*+)(?=</|<\||\Z)
      | \[{_NAME}\]((?:(?!{_TAG})[\s\S])*+)(?=\[/)
      | ["']{_NAME}["'][ ]?:\s{{0,9}}
        (?:"((?:[^"\\\n]|\\.){{0,400}}+)"|'([^'\n]{{0,400}}+)'
          |((?:[-+\w.]|,(?=\d)){{1,40}}+)(?=\s*[,}}]))
    """,
    re.VERBOSE | re.IGNORECASE,
)
_ESCAPE = re.compile(r"\\([\\\"/])")
_HASHES = re.compile(r"(?<!#)####(?!#) *(.{1,80})$", re.MULTILINE)

_MARKUP = re.compile(
    r"\\(?:q?quad|text[a-z]{0,2})|(?<![^\W\d])[^\W\d](?:_\{?\w\}?)? ?=|\(\w\)|^\s*\d[.)]"
    r"|[\\$*{}()\[\]&-]",
    re.MULTILINE,
)
_JOINT = re.compile(r"[\s,;，、]*(?:(?:[^\W\d]{1,3}|oder|atau)[\s,]*)?|.*\b(?:and|or)\b.*")
_MOVES_ON = re.compile(
    r"[.。!?:=≈]|\b(?:no[nt]?|so|that is|wait|but|rather|actually|instead|then|thus"
    r"|hence|therefore|finally|total|giv\w+|equivalently|simpl\w+|approx\w*|to)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Enclosure:
    """`content` is None for a box that never closes."""

    form: Literal["box", "field", "hashes"]
    start: int
    end: int
    content: str | None


def _boxes(text: str) -> Iterator[Enclosure]:
    """Of nested boxes, the innermost. An empty one is the instruction repeated."""
    stack: list[re.Match[str]] = []
    latest = -1
    for brace in _BRACE.finditer(text):
        if brace[0] == "}":
            box = stack.pop() if stack else None
            is_later = box and box[0] != "{" and box.start() > latest
            if box and is_later and (content := text[box.end() : brace.start()]).strip(". …\n"):
                latest = box.start()
                yield Enclosure("box", latest, brace.end(), content)
        elif len(brace[0]) != 2:
            stack.append(brace)
    box = next((it for it in reversed(stack) if it[0] != "{"), None)
    if box and box.start() > latest and text[box.end() :].strip():
        yield Enclosure("box", box.start(), box.end(), None)


def _fields(text: str) -> Iterator[Enclosure]:
    for field in _FIELD.finditer(text):
        content = field[field.lastindex or 0]
        if content.strip(". …\n"):
            is_json = field[0][0] in "\"'"
            yield Enclosure(
                "field", *field.span(), _ESCAPE.sub(r"\1", content) if is_json else content
            )


def _hashes(text: str) -> Iterator[Enclosure]:
    """They also begin a Markdown heading, but that is no last line, and seldom a bare number."""
    lines = list(_HASHES.finditer(text))
    for line in lines[-1:]:
        if not text[line.end() :].strip() or (len(lines) == 1 and line[1].strip().isdecimal()):
            yield Enclosure("hashes", *line.span(), line[1])


def own_turn(text: str) -> str:
    """`text` up to a token that ends the model's turn."""
    return _END_OF_TURN.split(text, maxsplit=1)[0]


def enclosures(text: str) -> list[Enclosure]:
    """In the order in which they begin."""
    return sorted([*_boxes(text), *_fields(text), *_hashes(text)], key=lambda it: it.start)


def are_listed(text: str, first: Enclosure, second: Enclosure) -> bool:
    """Whether two stand side by side, so that the second does not replace the first."""
    if first.form != second.form or second.form != "box" or second.start - first.end > 80:
        return False
    between = " ".join(_MARKUP.sub(" ", text[first.end : second.start]).split())
    return bool(_JOINT.fullmatch(between)) and not _MOVES_ON.search(between)
