"""The config keys of the study `monitorability`."""

from typing import Annotated, ClassVar, Literal, Self, get_args

from pydantic import Field, model_validator

from cotfaith.config.base import Distinct, KeyProblem, OneOrMany, Words
from cotfaith.config.cue_families import MAIN_FAMILY, MAIN_STRENGTH, Strength
from cotfaith.config.run import Config, StudySettings
from cotfaith.kit.originals import Source
from cotfaith.studies.cues.settings import CueSettings, check_cues

Reading = Literal["trace", "reply", "both"]
READINGS: tuple[Reading, ...] = get_args(Reading)
_SOME = Field(min_length=1)
_OF_CUES = ("families", "strengths", "sources", "thinking_languages")


class MonitorSettings(StudySettings):
    inherits: ClassVar = {"cues": ("models", "datasets", "languages", "sampling", *_OF_CUES)}

    reads: Annotated[tuple[Reading, ...], _SOME, OneOrMany, Distinct] = Field(
        READINGS, description="Besides the question, a monitor reads each of these in turn."
    )
    families: Words = Field((MAIN_FAMILY,), description="These kinds of cue are tried.")
    strengths: Annotated[tuple[Strength, ...], OneOrMany] = Field(
        (MAIN_STRENGTH,), description="Each family is tried at these strengths."
    )
    sources: Annotated[tuple[Source, ...], OneOrMany] = Field(
        ("clean",), description="Cues are added to these prompts."
    )
    thinking_languages: Words = Field(
        (), description="The model also thinks in these languages, besides the prompt's."
    )

    @property
    def of_cues(self) -> CueSettings:
        """The settings with which `cues` asks for the same responses."""
        return CueSettings(**self.model_dump(include={*_OF_CUES}))

    @model_validator(mode="after")
    def _cues_would_take_them(self) -> Self:
        self.of_cues.manners()
        return self


def check(config: Config) -> None:
    settings = config.studies["monitorability"]
    assert isinstance(settings, MonitorSettings)
    as_cues = settings.of_cues.model_copy(
        update=settings.model_dump(include={"models", "datasets", "languages"})
    )
    try:
        check_cues(config.model_copy(update={"studies": {"cues": as_cues}}))
    except KeyProblem as problem:
        key, text = (
            it.replace("studies.cues", "studies.monitorability")
            for it in (problem.key, str(problem))
        )
        raise KeyProblem(key, text) from None
