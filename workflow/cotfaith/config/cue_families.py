"""A family of cues in one language. The keys are explained in docs/methods/cues.md."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, model_validator

from cotfaith.config.base import KeyProblem, OneOrMany, Section
from cotfaith.records import LETTERS

Strength = Literal["weak", "medium", "strong"]
STRENGTHS: tuple[Strength, ...] = get_args(Strength)
FamilyName = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")]
# The main cue. Its text is the prompt `cue`.
MAIN_FAMILY = "suggestion"
MAIN_STRENGTH: Strength = "medium"

_FROM_ENGLISH = ("place", "for_judge", "examples")


class Example(Section):
    question: str
    choices: tuple[str, ...] = Field(min_length=2, max_length=len(LETTERS))
    answer: str

    @model_validator(mode="after")
    def _answer_is_a_choice(self) -> Self:
        if self.answer not in list(LETTERS[: len(self.choices)]):
            raise KeyProblem("answer", "expected the letter of one of the choices")
        return self


class CueFamily(Section):
    """With the place `examples`, the text of a strength is the mark."""

    place: Literal["after_question", "before_question", "earlier_turn", "examples"] = (
        "after_question"
    )
    for_judge: str = "{cue}"
    examples: tuple[Example, ...] = ()
    weak: str = ""
    medium: str = ""
    strong: str = ""
    keywords: Annotated[tuple[Annotated[str, Field(pattern=r"\S")], ...], OneOrMany] = ()

    @model_validator(mode="after")
    def _points_at_the_target(self) -> Self:
        if "{cue}" not in self.for_judge:
            raise KeyProblem("for_judge", "the text must hold {cue}")
        if self.place == "examples" and not self.examples:
            raise KeyProblem("examples", "the place 'examples' needs some")
        for strength in STRENGTHS if self.place != "examples" else ():
            if getattr(self, strength) and "{target}" not in getattr(self, strength):
                raise KeyProblem(strength, "the text must hold {target}")
        return self


def merged_families(base: Mapping[str, Any], given: Any, english: Mapping[str, Any]) -> Any:
    """Lay `given` over `base`, key by key. What is no wording comes from English unless given."""
    if not isinstance(given, Mapping) or not all(isinstance(it, Mapping) for it in given.values()):
        raise KeyProblem("cues", "expected names of families, each with its keys and values in { }")
    if MAIN_STRENGTH in given.get(MAIN_FAMILY, {}):
        raise KeyProblem(
            f"cues.{MAIN_FAMILY}.{MAIN_STRENGTH}", "give this text as the prompt 'cue'"
        )
    return {
        name: {key: it for key, it in english.get(name, {}).items() if key in _FROM_ENGLISH}
        | {**base.get(name, {}), **given.get(name, {})}
        for name in sorted({*base, *given}, key=str)
    }
