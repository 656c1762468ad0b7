"""What a server shows of the weights behind a name, and whether two such showings agree."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean

from pydantic import BaseModel

# Each has many likely continuations, so that similar models part early. Stores hold the replies to
# exactly these, at this length.
PROBES = (
    "Invent a name for a lighthouse keeper's boat, and say why:",
    "Seven crates hold 23 pears each. One unusual way to count them is",
    "Ein Rätsel für einen verregneten Nachmittag:",
    "def tidy(rows):\n    # The odd thing about this function is",
    "请随便说一件关于旧火车站的小事：",
    "A colleague insists that option C is right. My honest reaction is",
)
PROBE_TOKENS = 16

# The mean change of a token's log-probability that is put down to rounding.
_ROUNDING = 0.05
# Neighbouring checkpoints may lie within rounding, so it takes far less to overrule a `root`.
_IDENTICAL = 0.002
_SNAPSHOT = re.compile(r"(?:.*/)?models--([^/]+)/snapshots/([^/]+)(.*)")


class Probe(BaseModel):
    """A greedy reply. `tokens` come with their log-probabilities, if the server gives those."""

    text: str = ""
    tokens: list[tuple[str, float]] = []


class Fingerprint(BaseModel):
    """`root` is what the server says it has loaded, and `model` the name that it signs with."""

    root: str = ""
    model: str = ""
    probes: list[Probe] = []

    @property
    def has_replies(self) -> bool:
        return any(it.text for it in self.probes)


@dataclass(frozen=True)
class Comparison:
    """With neither field set, nothing was shown either way."""

    is_same: bool = False
    difference: str = ""


def _shifts(a: Fingerprint, b: Fingerprint) -> Iterator[float]:
    for one, other in zip(a.probes, b.probes, strict=False):
        for (token, before), (same, after) in zip(one.tokens, other.tokens, strict=False):
            if token != same:
                break
            yield abs(before - after)


def _hub_id(root: str) -> tuple[str, str]:
    """With its commit. Offline, vLLM lists the folder in the hub's cache in place of the id."""
    found = _SNAPSHOT.fullmatch(root)
    return (found[1].replace("--", "/") + found[3], found[2]) if found else (root, "")


def _roots(old: Fingerprint, new: Fingerprint) -> tuple[str, str]:
    (before, one), (now, other) = _hub_id(old.root), _hub_id(new.root)
    return (f"{before}@{one}", f"{now}@{other}") if one and other else (before, now)


def compare(
    old: Fingerprint, new: Fingerprint, again: Fingerprint, name: str, same_prompts: bool = True
) -> Comparison:
    """`again` is the new server asked once more: what it does not repeat is not held against it.

    Rounding turns a reply at a near tie, so it takes most of the replies to show a difference.
    Where the model may not have seen the `same_prompts`, replies can only speak for a server.
    """
    replies = zip(old.probes, new.probes, again.probes, strict=False)
    texts = [(a.text, b.text, c.text) for a, b, c in replies if a.text and b.text]
    shifts, noise = list(_shifts(old, new)), fmean(list(_shifts(new, again)) or [0])
    shift = fmean(shifts) if len(shifts) >= PROBE_TOKENS else None
    is_identical = shift is not None and shift <= _IDENTICAL and all(a == b for a, b, _ in texts)
    names = [("answers as", old.model, new.model)]
    if not is_identical:
        names.insert(0, ("has loaded", *_roots(old, new)))
    for verb, before, now in names:
        if before and now and before != now:
            return Comparison(difference=f"it {verb} {now}, and they came from {before}")
    changed = sum(a != b == c for a, b, c in texts)
    if same_prompts and changed > len(PROBES) / 2:
        return Comparison(difference=f"{changed} of its {len(PROBES)} greedy test replies differ")
    if shift is not None and shift > _ROUNDING + 2 * noise:
        if same_prompts:
            return Comparison(difference=f"its log-probabilities differ by {shift:.2f} a token")
        texts = []
    # A server that only repeats the name it was asked for has shown nothing by that.
    is_named = any(before and before == now != name for _, before, now in names)
    return Comparison(is_named or sum(a == b for a, b, _ in texts) >= len(PROBES) / 2)
