"""A warning, with the responses that it is about."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Link:
    """`of` is the id of an estimate or of a kind of response, and `show` a filter of its list."""

    of: str
    show: str = ""
    label: str = "See them"


@dataclass(frozen=True)
class Caution:
    text: str
    links: Sequence[Link] = ()
