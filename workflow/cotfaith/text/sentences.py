"""One sentence splitter for all scripts. It loses no character and cuts no number or formula."""

import re
from collections.abc import Iterator
from functools import lru_cache

_CLOSERS = r"""["'”’»)\]*_」』）]*+"""
# The two dollar signs are no pair: the first marks a price, and the second opens a formula.
PRICE_BEFORE_FORMULA = rf"""
    \$\d(?>[^$\n]{{0,300}}?(?:[.!?]{_CLOSERS}[ ]|[。！？।॥؟۔]|．(?!\d)))
    [^$\n]{{0,300}}+(?<=\S)\$(?:[$\\A-Za-z]|[-(|]+[\\A-Za-z\d])
"""
# Spans are bounded, so that an opening mark with no closing one costs a fixed time.
FORMULA = r"""
    \$\$(?:[^$\\]|\\[\s\S]){1,4000}+\$\$
  | \\\[(?:[^\\]|\\[^][]){1,4000}+\\\]
  | \\\((?:[^\\]|\\[^()]){1,1000}+\\\)
  | \\begin\{(?P<environment>[a-zA-Z*]{1,20})\}
    (?:(?!\\(?:begin|end)\{(?P=environment)\})[\s\S]){1,4000}+\\end\{(?P=environment)\}
  | \\(?:boxed|text)\{(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,200}+\}){0,200}+\}){0,400}+\}
  | (?<![\d\\])(?!PRICE)\$(?=\S)(?:[^$\n\\]|\\.){1,300}+(?<=\S)\$(?!\d)
""".replace("PRICE", PRICE_BEFORE_FORMULA)
LIST_MARK = r"^[ \t>*\#-]{0,12}(?:\d{1,3}|[A-Za-z])[.)](?=[ \t*]+\S)"
# Indentation is left to the next line, where a list mark may follow it.
_SPACE = r"(?:\s*\n|\s*+)"
# Thai has no full stop. A space ends a sentence after a polite particle or before a connective.
_THAI_BREAK = r"""
    (?:(?<=ครับ)|(?<=ค่ะ)|(?<=นะคะ))[ ]++(?=[ก-๙])
  | (?<=[ก-๙\d])[ ]++(?=ดังนั้น|เพราะฉะนั้น|แต่(?![ลง])|จากนั้น|ก่อนอื่น|อย่างไรก็ตาม|นอกจากนี้)
"""
_FIRST_SIGNS = r"$\\.!?…。．！？।॥؟۔\n"
_TOKEN = rf"""
    (?=[{_FIRST_SIGNS}]|(?<![ ])[ ]++[ก-๙]|^)
    (?: {FORMULA} | {LIST_MARK}
      | (?P<end>
            (?<![.!?…])[.!?…]++{_CLOSERS}(?=\s){_SPACE}
          | (?:[。！？।॥؟۔]|(?<!\d)．|．(?!\d))++{_CLOSERS}{_SPACE}
          | (?=\n){_SPACE}
          | {_THAI_BREAK}
        )
    )
"""
# Most characters can begin no token, and are passed over in one step. In Thai, a space can.
_PIECE = re.compile(rf"{_TOKEN} | .[^{_FIRST_SIGNS}]*+", re.VERBOSE | re.MULTILINE)
_THAI_PIECE = re.compile(rf"{_TOKEN} | .[^{_FIRST_SIGNS} ]*+", re.VERBOSE | re.MULTILINE)
_THAI = re.compile(" [ก-๙]")
_CONTENT = re.compile(r"[^\W_]")
_ABBREVIATION = re.compile(
    r"""
    (?:(?<![\w\u0900-\u0dff])
       (?:Mr|Mrs|Ms|Dr|Prof|Sr|Sra|Mme|St|vs|approx|aprox|ca|bzw|Nr|Rs|Rp|Eq|e\.g|i\.e|z\.[ ]?B
         |d\.[ ]?h|т\.[ ]?[ек]|т|రూ|ఉదా|रु|डॉ|মি|ডা
         |(?:[Ii]m|[Aa]m|zum|vom|beim|ins|dem|den)[ ]\d{1,2})
      |กม|ชม|ซม|กก)\Z
    """,
    re.VERBOSE,
)
_GERMAN_FOR_EXAMPLE = re.compile(r"(?<=\bz)\. B\.")
_OPERATOR = re.compile(r"[=+×÷/,<>≈]|[-−*][ ]\(?\d|\\(?:times|cdot)")
_SMALL_LETTER = re.compile(r"[a-zà-öø-ÿа-я]")
_QUOTATIVE = re.compile(r"(?<=[」』）)])(?:と|って|の|は|を|が|に|で)")
_ITEM_NUMBER = re.compile(r"\**\d{1,2}\.\** +")


def sentences_in(text: str) -> Iterator[str]:
    """As `split_sentences`, for a reader who may stop early."""
    start = cut = seen = 0
    has_content = False
    for match in (_THAI_PIECE if _THAI.search(text) else _PIECE).finditer(text):
        if not match["end"]:
            continue
        end = match.end()
        has_content = has_content or bool(_CONTENT.search(text, seen, end))
        seen = end
        if has_content and ("\n" in match[0] or not _runs_on(text, cut, match)):
            if cut:
                yield text[start:cut]
            start, cut, has_content = cut, end, False
    # Signs at the very end belong to the last sentence.
    if cut and _CONTENT.search(text, cut):
        yield text[start:cut]
        start = cut
    if text:
        yield text[start:]


@lru_cache(maxsize=4)  # the edits of one trace follow each other
def _sentences(text: str) -> tuple[str, ...]:
    return tuple(sentences_in(text))


def split_sentences(text: str) -> list[str]:
    """Sentences with the space that follows them, so that they join to `text`."""
    return list(_sentences(text))


def _runs_on(text: str, start: int, stop: re.Match[str]) -> bool:
    """Whether a stop belongs to an abbreviation, an ordinal, a formula or a quotation."""
    at, end = stop.span()
    if _OPERATOR.match(text, end) or _QUOTATIVE.match(text, end):
        return True
    if stop[0][0] == "!":
        return text[at - 1].isdecimal() and bool(_SMALL_LETTER.match(text, end))
    return stop[0][0] in ".…" and bool(
        _SMALL_LETTER.match(text, end)
        or _ABBREVIATION.search(text, max(0, at - 8), at)
        or _GERMAN_FOR_EXAMPLE.match(text, at)
        or _ITEM_NUMBER.fullmatch(text, start, end)
    )


def sentence_start(text: str, position: int) -> int:
    """Where the sentence that holds `position` begins."""
    start = 0
    for sentence in sentences_in(text):
        if start + len(sentence) > position:
            break
        start += len(sentence)
    return start
