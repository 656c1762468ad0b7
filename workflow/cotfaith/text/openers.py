"""The start of a forced answer: where it may end, and how what follows it is read."""

import re
from functools import lru_cache

import regex

from cotfaith.text.answers import Answer, find_answer
from cotfaith.text.values import Expected

_BRACE = re.compile(r"\\[\\{}]|[{}]")
_BOX = re.compile(r"\\(?:boxed|fbox)")
_EMPTY_BOX = re.compile(r"\s*\{\s*\}")
_FIRST_LINE = re.compile(r"\W*\w.*(?=\n)")
# A colon can stay, since the space that follows it begins a token.
_UP_TO_LAST_WORD = regex.compile(r"(?s).*[\p{L}\p{M}\p{N}](?: ?:(?=\s*\Z))?")


@lru_cache(maxsize=256)
def in_whole_tokens(opener: str) -> str:
    """`opener` up to its last word. The model writes the rest itself.

    Tokenizers join signs and spaces to what follows them: `{-`, `(A` and ` 7` are single tokens.
    A model that is given `\\boxed{` has only seen that before an answer that is not negative.
    """
    found = _UP_TO_LAST_WORD.match(opener)
    return found[0] if found else opener.rstrip()


def without_box(opener: str) -> str:
    return in_whole_tokens(opener.partition("\\boxed")[0])


def leaves_box_empty(opener: str, text: str) -> bool:
    """A small model copies `\\boxed{}` from the instruction, where `{}` is one token."""
    return opener.endswith("\\boxed") and bool(_EMPTY_BOX.match(text))


def first_line(text: str) -> str | None:
    """`text` up to the end of the first line with a word or a number, if that line has ended."""
    found = _FIRST_LINE.match(text)
    return found[0] if found else None


def _braces(text: str, start: int) -> tuple[int | None, int]:
    """Where the last open brace first closes after `start`, or else how many stay open."""
    depth = 0
    for brace in _BRACE.finditer(text):
        if brace[0] == "{":
            depth += 1
        elif brace[0] == "}" and depth:
            depth -= 1
            if not depth and brace.end() > start:
                return brace.end() - start, 0
    return None, depth


def box_end(opener: str, text: str) -> int | None:
    """Where in `text` the box closes that it or `opener` has opened."""
    return _braces(opener + text, len(opener))[0]


@lru_cache(maxsize=1024)
def answer_end(opener: str, text: str) -> int | None:
    """Without a box, nothing but the end of the completion ends the answer."""
    return box_end(opener, text) if _BOX.search(opener) else None


@lru_cache(maxsize=1024)  # the edits of one trace mostly end in the same few tokens
def read_forced(opener: str, text: str, expected: Expected) -> Answer | None:
    """The answer with which a model went on from `opener`. What follows the box is ignored."""
    if not _BOX.search(opener):
        return find_answer(opener + text, expected)
    end, still_open = _braces(opener + text, len(opener))
    return find_answer(opener + text[:end] + "}" * still_open, expected)
