"""Languages are data: one file each under resources/prompts, or in the user's own folder."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, PositiveInt, field_validator

from cotfaith.config.base import KeyProblem, OneOrMany, Section, Words, below, explained
from cotfaith.config.cue_families import CueFamily, FamilyName, merged_families
from cotfaith.config.yaml_file import read_yaml
from cotfaith.errors import UserError, suggestion
from cotfaith.home import RESOURCES

_SLOT = re.compile(r"\{([a-z_]+)\}")
_IDENTIFIERS = ("glotlid", "py3langid")
_Word = Annotated[str, Field(pattern=r"^\S(?:.*\S)?$")]


class Language(Section):
    """The keys are explained in docs/methods/multilingual.md."""

    code: str = Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,19}$")
    name: str
    written_by: str = ""
    glotlid: Words = ()
    py3langid: Words = ()
    indo_european: bool = False
    low_resource: bool = False
    groups_with_dots: bool = False
    spaces_between_sentences: bool = True
    minus_words: Words = ()
    scale_words: dict[_Word, PositiveInt] = {}
    scale_words_first: bool = False
    letters: dict[_Word, Annotated[str, Field(pattern=r"^[A-Z]$")]] = {}
    answer_markers: Words = ()
    closing_words: Words = ()
    doubt_words: Words = ()
    yes_words: Words = ()
    no_words: Words = ()
    words_to_avoid: Annotated[tuple[_Word, ...], OneOrMany] = ()
    prompts: dict[str, str]
    cues: dict[FamilyName, CueFamily] = {}

    @field_validator(
        "minus_words", "answer_markers", "closing_words", "doubt_words", "yes_words", "no_words"
    )
    @classmethod
    def _hold_words(cls, texts: tuple[str, ...]) -> tuple[str, ...]:
        for text in texts:
            if not re.search(r"\w|#", text) or text.count("{}") > 1:
                raise ValueError(f"'{text}' must hold a word, and {{}} once at most")
        return texts

    def __hash__(self) -> int:
        return hash(self.code)

    def labels(self, identifier_name: str) -> tuple[str, ...]:
        """The language's own label, then those of the near neighbours that count as it."""
        return {"glotlid": self.glotlid, "py3langid": self.py3langid}[identifier_name]

    def say(self, prompt: str, **slots: str) -> str:
        """Fill a prompt in one pass, so that braces in a question stay text."""
        if prompt not in self.prompts:
            raise UserError(f"prompts.{self.code}: the prompt '{prompt}' is missing. Add it")
        return _SLOT.sub(lambda slot: slots.get(slot[1], slot[0]), self.prompts[prompt])

    def spell(self, answer: str) -> str:
        """A canonical answer as a prompt in this language writes it."""
        words = {"YES": self.yes_words, "NO": self.no_words}.get(answer)
        if words:
            return words[0].upper()
        if self.groups_with_dots and re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", answer):
            return answer + "0"  # or it would be read as thousands
        return answer


def check_identifiable(language: Language, identifier_name: str) -> None:
    """Refuse a prompt language that no sentence could be counted in: its compliance would be 0."""
    if not language.labels(identifier_name):
        raise KeyProblem(
            f"prompts.{language.code}.{identifier_name}",
            f"{identifier_name} has been given no label for {language.name}, so compliance cannot "
            "be measured. Add the label to the language's file, or choose another language_id",
        )


def _check_own_labels(languages: Mapping[str, Language]) -> None:
    for name in _IDENTIFIERS:
        owners: dict[str, str] = {}
        for code, language in languages.items():
            for label in language.labels(name)[:1]:
                if owners.setdefault(label, code) != code:
                    raise KeyProblem(
                        f"prompts.{code}.{name}",
                        f"'{label}' is also the label of '{owners[label]}', and a sentence can "
                        "count for only one language. Take it out of one of the two",
                    )


def _overlay(base: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Lay `given` over `base`. A prompt may stand under `prompts:` or beside it."""
    fields = {key: value for key, value in given.items() if key in Language.model_fields}
    loose = {key: value for key, value in given.items() if key not in fields}
    nested = fields.get("prompts") or {}
    if not isinstance(nested, Mapping):
        raise KeyProblem("prompts", "expected names and texts")
    return {**base, **fields, "prompts": {**base.get("prompts", {}), **nested, **loose}}


def _check_prompts(language: Language, english: Mapping[str, str]) -> None:
    for key, text in language.prompts.items():
        if key not in english:
            known = [*english, *Language.model_fields]
            raise KeyProblem(key, f"unknown key. {suggestion(key, known)}")
        for slot in set(_SLOT.findall(english[key])) - set(_SLOT.findall(text)):
            raise KeyProblem(key, f"the text must hold {{{slot}}}")


@cache
def _built_in() -> Mapping[str, Mapping[str, Any]]:
    return {path.stem: read_yaml(path) for path in (RESOURCES / "prompts").glob("*.yaml")}


def load_languages(prompts: str | Mapping[str, Any]) -> dict[str, Language]:
    """The built-in languages under a config's `prompts`: a folder, or files and texts by code."""
    built_in = _built_in()
    if isinstance(prompts, str):
        folder = Path(prompts).expanduser()
        prompts = {path.stem: str(path) for path in folder.glob("*.y*ml")}
        if not prompts:
            raise KeyProblem("prompts", f"{folder} is no folder of files such as de.yaml")
    languages = {}
    english_cues: Mapping[str, Any] = {}
    for code in sorted({*built_in, *prompts}, key=lambda code: (code != "en", code)):
        given = prompts.get(code) or {}
        with explained(given) if isinstance(given, str) else below(f"prompts.{code}"):
            own = read_yaml(Path(given).expanduser()) if isinstance(given, str) else given
            base = built_in.get(code, {})
            cues = merged_families(base.get("cues", {}), own.get("cues") or {}, english_cues)
            english_cues = english_cues or cues
            merged = _overlay(base, own) | {"code": code, "cues": cues}
            languages[code] = Language.model_validate(merged)
            _check_prompts(languages[code], built_in["en"]["prompts"])
    languages = dict(sorted(languages.items()))
    _check_own_labels(languages)
    return languages
