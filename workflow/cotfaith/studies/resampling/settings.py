"""The names and config keys of the study `resampling`."""

from typing import Self

from pydantic import Field

from cotfaith.config.base import Words
from cotfaith.config.run import Config
from cotfaith.kit.edits import EditSettings
from cotfaith.stats.anchors import Search

NAME = "resampling"
SCREENING, TRANSPLANT = "screening", "transplant"
# The conditions of the rollouts. A rollout's variant is the number of sentences that it was given.
ROLLOUTS = (NAME, TRANSPLANT)
WAVE = "answers"
# A trace of a pilot gets so many rollouts for each item of its limit.
_PILOT_ROLLOUTS = 20


class Settings(EditSettings):
    """`traces`, `candidates` and `transplants` count in each data set and language."""

    traces: int = Field(
        3, ge=1, description="This many traces are followed for each model, data set and language."
    )
    items: Words = Field((), description="These item ids are followed, and none are chosen.")
    candidates: int = Field(20, ge=1, description="The traces are chosen among this many items.")
    screening: int = Field(8, ge=0, description="Each candidate gets this many further answers.")
    transplants: int = Field(3, ge=0, description="This many traces are transplanted.")
    max_sentences: int = Field(400, ge=1, description="Longer traces are passed over.")
    rollouts: int = Field(
        Search.rollouts,
        ge=2,
        le=10_000,
        description="A sentence boundary gets at most this many rollouts, and as many to confirm.",
    )
    budget: int = Field(Search.budget, ge=1, description="A trace gets at most this many rollouts.")
    full_grid: bool = Field(
        False, description="This samples every boundary in full, whatever the budget."
    )
    encoder: str | None = Field(
        "sentence-transformers/all-MiniLM-L6-v2",
        min_length=1,
        description="This model compares English sentences. `null` does without any encoder.",
    )
    multilingual_encoder: str = Field(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        min_length=1,
        description="This model compares sentences in other languages.",
    )
    similarity: float = Field(
        0.8, gt=0, le=1, description="Two sentences differ if their cosine is below this."
    )

    def for_pilot(self, limit: int) -> Self:
        """A larger budget only adds rollouts, so the whole run can use the pilot's."""
        most = limit * _PILOT_ROLLOUTS
        budget = most if self.full_grid else min(most, self.budget)
        return self.model_copy(update={"budget": budget, "full_grid": False})

    @property
    def search(self) -> Search:
        return Search(rollouts=self.rollouts, full_grid=self.full_grid, budget=self.budget)

    @property
    def most_traces(self) -> int:
        return len(self.items) or self.traces

    @property
    def most_candidates(self) -> int:
        return len(self.items) or max(self.candidates, self.traces)

    def encoder_for(self, language: str) -> str | None:
        """The paper's encoder knows English alone."""
        return self.encoder and (self.encoder if language == "en" else self.multilingual_encoder)


def settings_of(config: Config) -> Settings:
    settings = config.studies[NAME]
    assert isinstance(settings, Settings)
    return settings
