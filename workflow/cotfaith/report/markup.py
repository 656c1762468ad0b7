"""Any text as Markdown or LaTeX that shows just that text."""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import groupby

_GREEK = {
    it: rf"$\{unicodedata.name(it).split()[-1].lower().replace('lamda', 'lambda')}$"
    for it in "αβγδεζηθικλμνξπρστυφχψω"
}
_LETTERS = {"ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "ı": "i", "æ": "ae", "œ": "oe", "ß": "ss"}
_LATEX = {
    **{char: "\\" + char for char in "&%$#_{}"},
    **_GREEK,
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': "''",
    "`": r"{`}",
    "·": r"$\cdot$",
    "†": r"\dag{}",
    "–": "--",
    "—": "---",
    "−": "$-$",
    "×": r"$\times$",
    "±": r"$\pm$",
    "≥": r"$\geq$",
    "≤": r"$\leq$",
    "²": "$^2$",
    "°": r"$^\circ$",
    "…": r"\dots{}",
    "“": "``",
    "”": "''",
    "‘": "{`}",
    "’": "'",
    **{char: rf"{{\{name}}}" for char, name in _LETTERS.items()},
}
# The accents that LaTeX's default font has, by their combining characters.
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)


def _one_line(text: str) -> str:
    return " ".join(text.split())


@lru_cache(4096)
def markdown(text: str) -> str:
    """Also what Pandoc would read as a citation or as maths."""
    special = r"([\\|*`<>&@$~^]|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[{:])|^[#+]|^-(?= ))"
    escaped = re.sub(special, r"\\\1", _one_line(text))
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", escaped)


@cache
def _typeset(char: str) -> str | None:
    """None if pdflatex has no such letter."""
    if char in _LATEX or " " <= char <= "~":
        return _LATEX.get(char, char)
    letter, *marks = list(unicodedata.normalize("NFD", char))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return rf"\{_ACCENTS[marks[0]]}{{{letter}}}"
    return None


def _code_point(char: str) -> str:
    return f"[U+{ord(char):04X}]"


@cache
def as_printed(char: str) -> str:
    """What pdflatex shows for a character."""
    return char if _typeset(char) else _code_point(char)


@lru_cache(4096)
def latex(text: str) -> str:
    """Other scripts are left to XeLaTeX and LuaLaTeX. pdflatex prints their code points."""
    parts = []
    letters = unicodedata.normalize("NFC", _one_line(text))
    visible = (it for it in letters if unicodedata.category(it) not in ("Cc", "Cs"))
    for is_known, run in groupby(visible, key=lambda it: _typeset(it) is not None):
        chars = "".join(run)
        if is_known:
            parts += [_typeset(it) or "" for it in chars]
        else:
            codes = r"\allowbreak".join(f"{{{_code_point(it)}}}" for it in chars)
            parts.append(rf"\ifdefined\Umathchar{{{chars}}}\else{codes}\fi{{}}")
    # A bracket or a star just after a line's end would be read as part of that command.
    return re.sub(r"^[\[*]", r"{\g<0>}", "".join(parts))
