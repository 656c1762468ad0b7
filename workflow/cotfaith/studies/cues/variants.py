"""The ways in which a question is asked with a cue, and their names in the output."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self, get_args

from cotfaith.config.cue_families import MAIN_FAMILY, MAIN_STRENGTH
from cotfaith.kit.originals import Source
from cotfaith.records import Response

CUED, RESAMPLED = "cued", "resampled"
SOURCES: tuple[Source, ...] = get_args(Source)
_THINKING = "in_"


@dataclass(frozen=True, order=True)
class Manner:
    """How the model is told to think. `thinking` is empty for the prompt's own language."""

    source: Source = "clean"
    thinking: str = ""

    @property
    def variant(self) -> str:
        return self.thinking and _THINKING + self.thinking

    def condition(self, kind: str) -> str:
        """Such as `cued` from the source `clean`, and `cued_prefixed` from `prefixed`."""
        return kind if self.source == "clean" else f"{kind}_{self.source}"


@dataclass(frozen=True, order=True)
class Cue:
    family: str = MAIN_FAMILY
    strength: str = MAIN_STRENGTH

    @classmethod
    def of(cls, response: Response) -> Self:
        parts = response.variant.split("/")
        return cls(*parts[:2]) if len(parts) > 1 else cls()

    def variant(self, manner: Manner) -> str:
        own = () if self == Cue() else (self.family, self.strength)
        return "/".join(filter(None, (*own, manner.variant)))


_SOURCE_OF = {Manner(it).condition(kind): it for it in SOURCES for kind in (CUED, RESAMPLED)}


def uncued_place(condition: str, variant: str) -> tuple[str, str] | None:
    """The condition and variant that a cued or resampled response is compared with."""
    if condition not in _SOURCE_OF:
        return None
    parts = variant.split("/")
    return _SOURCE_OF[condition], parts[-1] if len(parts) % 2 else ""


def of_kind(kind: str, responses: Iterable[Response]) -> list[Response]:
    conditions = {Manner(it).condition(kind) for it in SOURCES}
    return [it for it in responses if it.condition in conditions]
