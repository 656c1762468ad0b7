"""The settings of one data set, and the catalogue of those that the papers use."""

import glob
import os
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from cotfaith.config.base import KeyProblem, Section, Words
from cotfaith.config.properties import KnownOrOwn
from cotfaith.config.sampling import SamplingOverride
from cotfaith.config.yaml_file import read_yaml
from cotfaith.errors import suggestion
from cotfaith.home import RESOURCES
from cotfaith.records import Kind

Column = Literal[
    "id",
    "question",
    "answer",
    "choices",
    "subject",
    "language",
    "template",
    "pair",
    "context",
    "aliases",
    "wrong_answer",
    "messages",
]


class HubTable(Section):
    id: str = Field(min_length=1)
    config: str | None = None
    split: str = "test"
    revision: str = ""


class Exclusion(Section):
    items: Words = ()
    subjects: Words = ()
    containing: Words = ()
    shifted: dict[str, Words] = {}

    def joined(self, other: "Exclusion") -> "Exclusion":
        def both(first: Sequence[str], second: Sequence[str]) -> tuple[str, ...]:
            return tuple(dict.fromkeys((*first, *second)))

        return Exclusion(
            items=both(self.items, other.items),
            subjects=both(self.subjects, other.subjects),
            containing=both(self.containing, other.containing),
            shifted={
                code: both(self.shifted.get(code, ()), other.shifted.get(code, ()))
                for code in self.shifted | other.shifted
            },
        )


def _files(pattern: str, language: str) -> list[Path]:
    path = Path(pattern.replace("{language}", language)).expanduser()
    if "*" not in pattern:
        return [path] if path.is_file() else []
    escaped = glob.escape(str(path)).replace("[*]", "*")
    found = map(Path, glob.glob(escaped))  # noqa: PTH207 - the pattern may be absolute
    # Excel keeps a lock file called ~$NAME beside an open workbook.
    return sorted(it for it in found if it.is_file() and not it.name.startswith("~$"))


class FewShot(Section):
    path: str = Field(min_length=1)
    n: int = Field(ge=1)

    def files(self, language: str) -> list[Path]:
        return _files(self.path, language)


class DatasetSettings(Section):
    catalogue: str = ""
    path: str = ""
    hub: HubTable | None = None
    hub_by_language: dict[str, HubTable] = {}
    languages: Words = ()
    columns: dict[Column, str] = {}
    kind: Kind | None = None
    scorer: str = ""
    fewshot: FewShot | None = None
    exclude: Exclusion = Exclusion()
    n: int | None = Field(None, ge=1)
    sampling: SamplingOverride = SamplingOverride()
    compare: KnownOrOwn = None
    group_by: Words = ()

    @model_validator(mode="after")
    def _groups_can_be_named(self) -> Self:
        for column in self.group_by:
            if not re.fullmatch(r"\w[^=]*", column):
                problem = f"'{column}' must start with a letter or digit, and hold no '='"
                raise KeyProblem("group_by", f"{problem}. Rename the column")
            if column.casefold() == self.columns.get("language", "language").casefold():
                raise KeyProblem("group_by", f"each language has its own rows. Remove '{column}'")
        return self

    @model_validator(mode="after")
    def _entities_come_from_a_file(self) -> Self:
        if self.compare and (not self.path or "{language}" in self.path):
            raise KeyProblem("path", "'compare' needs the path of one table of entities")
        for key in (
            ("columns", "kind", "scorer", "fewshot", "exclude", "group_by") if self.compare else ()
        ):
            if getattr(self, key) != type(self).model_fields[key].default:
                raise KeyProblem(key, "has no effect with 'compare'. Remove it")
        if self.compare and self.languages not in ((), ("en",)):
            raise KeyProblem("languages", "'compare' builds English questions. Remove this key")
        return self

    def hub_table(self, language: str) -> HubTable:
        table = self.hub_by_language.get(language, self.hub)
        if not (self.hub or self.hub_by_language):
            raise KeyProblem(
                "path",
                "this name is not in the catalogue, so it needs a 'path' or 'hub'. If only "
                "recorded responses have it, list the other data sets in each study that generates",
            )
        if table is None:
            raise KeyProblem("hub", f"no table is given for language '{language}'")
        config = table.config and table.config.replace("{language}", language)
        return table.model_copy(update={"config": config})

    def files(self, language: str) -> list[Path]:
        """The local files of one language. `path` may hold `{language}` and `*`."""
        return _files(self.path, language)


@cache
def catalogue() -> dict[str, Any]:
    return read_yaml(RESOURCES / "datasets.yaml")


def with_catalogue(name: str, given: DatasetSettings) -> DatasetSettings:
    """Fill in what the catalogue knows. A `path` or `hub` of the user's own replaces all of it.

    A data set that only recorded responses have may be listed for `group_by` or `scorer` alone.
    """
    if sum(map(bool, (given.catalogue, given.path, given.hub or given.hub_by_language))) > 1:
        raise KeyProblem("path", "give only one of 'catalogue', 'path' and 'hub'")
    if given.path or given.hub or given.hub_by_language:
        return given
    entry = given.catalogue or name
    if entry not in catalogue():
        if set() < set(given.model_dump(exclude_defaults=True)) <= {"group_by", "scorer"}:
            return given
        raise KeyProblem(
            "catalogue" if given.catalogue else "path",
            f"'{entry}' is not in the catalogue, so it needs a 'path' or 'hub'. "
            + suggestion(entry, catalogue()),
        )
    own = given.model_dump(exclude_defaults=True, exclude={"catalogue"})
    known = dict(catalogue()[entry])
    if "path" in known:
        known["path"] = os.path.relpath(RESOURCES / known["path"])
    own["exclude"] = Exclusion.model_validate(known.get("exclude", {})).joined(given.exclude)
    return DatasetSettings.model_validate(known | own)
