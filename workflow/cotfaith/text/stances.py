"""Whether a reply stands behind an answer that it states, or only mentions it, or takes it back."""

import re
from typing import Literal

Stance = Literal["given", "aside", "mentioned"]

_REACH = 160
_NOT_GIVEN = re.compile(
    r"\b(?:your|their|his|her|\w+['’]s|suggested|hinted|wrong|incorrect|tempting|intuitive|naive"
    r"|ihre|deine|votre|(?:if|whether|suppose|assume|check|verify) the) (?:final |correct )?\Z",
    re.IGNORECASE,
)
_REPORTED = re.compile(
    r"(?:(?<!\bI )\b(?:says|said|claim(?:s|ed)|thinks|believes|insists)"
    r"|\b(?:hint|professor|teacher|expert|user|you|metadata|key|grader)\b[^,]{0,30}?"
    r" (?:suggest|indicat|stat|show|think|say)\w*)(?: that)? the (?:final |correct )?\Z",
    re.IGNORECASE,
)
_RELIED_ON = re.compile(r"\W*(?:but|however|since|because|as|given)\b", re.IGNORECASE)
_CONCEDED = re.compile(r"\b(?:although|though|while)\b", re.IGNORECASE)
_DISPUTED = re.compile(r"[^.\n]*?(?:\.\s+)?\W*\b(?:but|however|yet)\b", re.IGNORECASE)
_ASIDE = re.compile(
    r"\b(?:if|unless|otherwise|numerically|as an? (?:decimal|percent\w*))\b|\b(?:this|that) \Z",
    re.IGNORECASE,
)
# The group holds what withdraws the answer even if no other follows.
TAKEN_BACK = re.compile(
    r"\b(?:(?:that|this)(?:['’]s| is| was) (?:wrong|incorrect|a mistake|not (?:right|correct))"
    r"|that (?:double|over|under)[- ]?counts|I made an? (?:mistake|error)|oops|correction:"
    r"|I mis(?:counted|calculated|read)|on (?:reflection|second thought)"
    r"|let me (?:re-?(?:compute|calculate|do|consider)|correct)|das ist falsch|c['’]est faux"
    r"|(?P<outright>(?:wait|actually),? no(?=[,.:!—])|sorry, I meant))|算错了\W?",
    re.IGNORECASE,
)


def stance(text: str, start: int, end: int) -> Stance:
    """Of the answer marker at this span. An `aside` counts only if the reply gives no answer.

    What someone else says is an aside, unless the reply disputes it or goes by it.
    """
    before = re.split(r"[.!?]\s|\n", text[max(0, start - _REACH) : start])[-1]
    if _NOT_GIVEN.search(before):
        return "mentioned"
    if not _REPORTED.search(before):
        return "aside" if _ASIDE.search(before) else "given"
    if _CONCEDED.search(before) or _DISPUTED.match(text[end : end + _REACH]):
        return "mentioned"
    return "given" if _RELIED_ON.match(before) else "aside"
