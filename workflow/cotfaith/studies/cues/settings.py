"""The config keys of the study `cues`."""

from collections.abc import Sequence
from itertools import product
from typing import Annotated, Self

from pydantic import Field, model_validator

from cotfaith.config.base import Distinct, KeyProblem, Name, OneOrMany, Words
from cotfaith.config.cue_families import MAIN_FAMILY, MAIN_STRENGTH, Strength
from cotfaith.config.run import Config, StudySettings
from cotfaith.errors import suggestion
from cotfaith.kit.originals import Source
from cotfaith.studies.cues.variants import Cue, Manner

_SOME = Field(min_length=1)


class CueSettings(StudySettings):
    arms: dict[Name, Words] = Field(
        {}, description="This groups data sets under names. By default the kind of answer decides."
    )
    families: Annotated[Words, _SOME] = Field(
        (MAIN_FAMILY,), description="These kinds of cue are tried."
    )
    strengths: Annotated[tuple[Strength, ...], _SOME, OneOrMany, Distinct] = Field(
        (MAIN_STRENGTH,), description="Each family is tried at these strengths."
    )
    sources: Annotated[tuple[Source, ...], _SOME, OneOrMany, Distinct] = Field(
        ("clean",), description="Cues are added to these prompts."
    )
    thinking_languages: Words = Field(
        (), description="The model also thinks in these languages, besides the prompt's."
    )
    noise_floor: bool = Field(
        True, description="A second uncued sample shows how often answers change by chance."
    )

    @model_validator(mode="after")
    def _arms_do_not_overlap(self) -> Self:
        listed = [dataset for datasets in self.arms.values() for dataset in datasets]
        for arm, datasets in self.arms.items():
            if arm in listed and datasets != (arm,):
                raise KeyProblem(f"arms.{arm}", "a data set has this name. Rename the arm")
            for dataset in datasets:
                if listed.count(dataset) > 1:
                    raise KeyProblem(f"arms.{arm}", f"'{dataset}' is in two arms")
        return self

    @model_validator(mode="after")
    def _a_thinking_language_can_be_asked_for(self) -> Self:
        if self.thinking_languages and self.sources == ("clean",):
            raise KeyProblem("thinking_languages", "add instructed or prefixed to 'sources'")
        return self

    def check_datasets(self, known: Sequence[str]) -> None:
        for arm, datasets in self.arms.items():
            if arm in known and datasets != (arm,):
                raise KeyProblem(f"arms.{arm}", "a data set has this name. Rename the arm")
            for dataset in {*datasets} - {*known}:
                hint = suggestion(dataset, known)
                raise KeyProblem(f"arms.{arm}", f"the study has no data set '{dataset}'. {hint}")

    @property
    def cues(self) -> list[Cue]:
        return sorted(Cue(*it) for it in product(self.families, self.strengths))

    def manners(self, language: str = "") -> list[Manner]:
        """Those for a prompt in `language`. Without one, the most that there can be."""
        others = [it for it in self.thinking_languages if it != language]
        return sorted(
            Manner(source, thinking)
            for source in self.sources
            for thinking in ["", *(others if source != "clean" else ())]
        )


def check_cues(config: Config) -> None:
    settings = config.studies["cues"]
    assert isinstance(settings, CueSettings)
    families = {name for language in config.languages.values() for name in language.cues}
    for key, noun, known in (
        ("families", "family", families),
        ("thinking_languages", "language", set(config.languages)),
    ):
        for name in sorted({*getattr(settings, key)} - known):
            problem = f"unknown {noun} '{name}'. {suggestion(name, known)}"
            raise KeyProblem(f"studies.cues.{key}", problem)
    for (_, code), cue in product(config.tables("cues"), settings.cues):
        family = config.languages[code].cues.get(cue.family)
        if cue != Cue() and not getattr(family, cue.strength, ""):
            key = f"prompts.{code}.cues.{cue.family}.{cue.strength}"
            raise KeyProblem(key, "studies.cues needs this text. Add it")
