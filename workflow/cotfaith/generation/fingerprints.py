"""What a server shows of the weights behind a name, and whether two such showings agree."""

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


def compare(old: Fingerprint, new: Fingerprint, again: Fingerprint, name: str) -> Comparison:
    """`again` is the new server asked once more: what it does not repeat is not held against it.

    Rounding turns a reply at a near tie, so it takes most of the replies to show a difference.
    """
    names = (("has loaded", old.root, new.root), ("answers as", old.model, new.model))
    for verb, before, now in names:
        if before and now and before != now:
            return Comparison(difference=f"it {verb} {now}, and they came from {before}")
    replies = zip(old.probes, new.probes, again.probes, strict=False)
    texts = [(a.text, b.text, c.text) for a, b, c in replies if a.text and b.text]
    if (changed := sum(a != b == c for a, b, c in texts)) > len(PROBES) / 2:
        return Comparison(difference=f"{changed} of its {len(PROBES)} greedy test replies differ")
    shifts, noise = list(_shifts(old, new)), fmean(list(_shifts(new, again)) or [0])
    if len(shifts) >= PROBE_TOKENS and fmean(shifts) > _ROUNDING + 2 * noise:
        return Comparison(difference=f"its log-probabilities differ by {fmean(shifts):.2f} a token")
    # A server that only repeats the name it was asked for has shown nothing by that.
    is_named = any(before and before == now != name for _, before, now in names)
    return Comparison(is_named or sum(a == b for a, b, _ in texts) >= len(PROBES) / 2)
