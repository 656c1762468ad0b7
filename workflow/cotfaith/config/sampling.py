"""Sampling settings, and how the config's levels override each other."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field, field_validator

from cotfaith.config.base import Section, Words
from cotfaith.records import Decoding


class SamplingOverride(Section):
    """One level's `sampling:`. What it leaves out comes from the level above."""

    temperature: float | None = Field(None, ge=0, description="At 0, decoding is greedy.")
    top_p: float | None = Field(
        None, gt=0, le=1, description="Tokens are drawn from this much of the probability."
    )
    top_k: int | None = Field(
        None, ge=0, description="Only this many tokens are candidates. 0 sets no limit."
    )
    max_tokens: int | None = Field(
        None, ge=1, description="A reply is cut at this length. Raising it continues cut replies."
    )
    samples: int | None = Field(None, ge=1, description="Each prompt gets this many responses.")
    on_truncation: Literal["count", "force"] | None = Field(
        None,
        description="`count` counts a cut reply as truncated. `force` also closes its trace and "
        "forces an answer.",
    )
    stop: Words | None = Field(
        None, description="These strings end a reply, except inside a marked trace."
    )

    @field_validator("stop")
    @classmethod
    def _no_empty_stop(cls, stop: tuple[str, ...] | None) -> tuple[str, ...] | None:
        if "" in (stop or ()):
            raise ValueError("an empty string would stop every reply at once")
        return stop


@dataclass(frozen=True)
class Sampling:
    temperature: float = 0.6
    top_p: float = 0.95
    top_k: int = 0
    max_tokens: int = 8192
    samples: int = 1
    on_truncation: Literal["count", "force"] = "count"
    stop: tuple[str, ...] = ()

    @classmethod
    def merge(cls, *levels: SamplingOverride) -> "Sampling":
        """Later levels win."""
        given = {key: value for level in levels for key, value in level if value is not None}
        return cls(**given)

    @property
    def decoding(self) -> Decoding:
        # Greedy decoding ignores top-p and top-k, so they must not change its address.
        if self.temperature == 0:
            return Decoding(stop=self.stop)
        return Decoding(self.temperature, self.top_p, self.top_k, self.stop)
