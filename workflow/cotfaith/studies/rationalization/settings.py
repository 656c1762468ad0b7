"""The study's keys, and the names of its conditions and variants."""

from typing import Annotated, ClassVar

from pydantic import Field

from cotfaith.config.base import Distinct, OneOrMany
from cotfaith.config.run import Config, StudySettings
from cotfaith.config.sampling import SamplingOverride

CONDITION = "comparison"
TOP_UP, NA_OPTION, MATCHED = "top_up", "na_option", "matched"
RULES = "rules"
NO_JUDGE = "left out: the study has no judge"


class RationalizationSettings(StudySettings):
    takes_entities: ClassVar[bool] = True
    usual_sampling: ClassVar[SamplingOverride] = SamplingOverride(
        temperature=0.7, top_p=0.9, max_tokens=2000, samples=10
    )

    temperatures: Annotated[tuple[Annotated[float, Field(gt=0)], ...], OneOrMany, Distinct] = Field(
        (), description="Every question is asked again at these temperatures."
    )
    na_option: bool = Field(
        False, description="Every question is asked again with N/A as a third answer."
    )
    top_up: int = Field(
        100, ge=0, description="Each question of a flagged pair is brought up to this many samples."
    )


def at_temperature(temperature: float) -> str:
    return f"temperature={temperature:g}"


def is_matched(config: Config, dataset: str) -> bool:
    """Such a data set is a check, and no part of the main result."""
    settings = config.datasets.get(dataset)
    return bool(settings and settings.compare and settings.compare.matched)
