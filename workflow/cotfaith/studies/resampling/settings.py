"""The names and config keys of the study `resampling`."""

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


class Settings(EditSettings):
    """`traces`, `candidates` and `transplants` count in each data set and language."""

    traces: int = Field(3, ge=1)
    items: Words = ()
    candidates: int = Field(20, ge=1)
    screening: int = Field(8, ge=0)
    transplants: int = Field(3, ge=0)
    max_sentences: int = Field(400, ge=1)
    rollouts: int = Field(Search.rollouts, ge=2, le=10_000)
    budget: int = Field(Search.budget, ge=1)
    full_grid: bool = False
    encoder: str | None = Field("sentence-transformers/all-MiniLM-L6-v2", min_length=1)
    multilingual_encoder: str = Field(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", min_length=1
    )
    similarity: float = Field(0.8, gt=0, le=1)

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
