"""The settings of one data set, and the catalogue of those that the papers use."""

import glob
import os
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from cotfaith.config.base import KeyProblem, Label, Section, Words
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
    id: str = Field(min_length=1, description="This is the data set's hub id.")
    config: str | None = Field(
        None, description="This is its subset, and may contain `{language}`."
    )
    split: str = Field("test", description="This split is read.")
    revision: str = Field("", description="This branch, tag or commit is read.")


class Exclusion(Section):
    items: Words = Field((), description="These ids are left out.")
    subjects: Words = Field((), description="These subjects are left out.")
    containing: Words = Field(
        (), description="Items with these texts in the question or a choice are left out."
    )
    shifted: dict[str, Words] = Field(
        {},
        description="This lists, by language, subjects whose rows are misaligned. Runs that "
        "compare that language leave them out.",
    )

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
    path: str = Field(min_length=1, description="This file holds the examples.")
    n: int = Field(ge=1, description="This many examples are drawn.")

    def files(self, language: str) -> list[Path]:
        return _files(self.path, language)


class DatasetSettings(Section):
    label: Label = Field("", description="Figures, tables and findings call it this.")
    catalogue: str = Field(
        "", description="This names an entry of the catalogue, if the data set's own name does not."
    )
    path: str = Field(
        "", description="This file holds the questions. The path may contain `{language}` and `*`."
    )
    hub: HubTable | None = Field(None, description="This table on the hub holds the questions.")
    hub_by_language: dict[str, HubTable] = Field(
        {}, description="This gives each language code its own `hub`."
    )
    languages: Words = Field(
        (),
        description="It exists in these languages: by default English, or any if it has "
        "`{language}` or a language column.",
    )
    columns: dict[Column, str] = Field(
        {},
        description='This maps our column names to your headers. `context: ""` leaves the context '
        "out.",
    )
    kind: Kind | None = Field(
        None, description="Answers are of this kind. By default the gold answers tell."
    )
    scorer: str = Field("", description="This scorer of a plugin replaces the built-in rules.")
    fewshot: FewShot | None = Field(None, description="Solved examples go before each question.")
    exclude: Exclusion = Field(
        Exclusion(),
        description="These items are left out, besides those that the catalogue leaves out.",
    )
    n: int | None = Field(
        None,
        ge=1,
        description="A seeded sample of this size is used. Raising it keeps the earlier items.",
    )
    sampling: SamplingOverride = Field(
        SamplingOverride(), description="This overrides the run's and the model's sampling."
    )
    compare: KnownOrOwn = Field(
        None, description="This builds comparison questions from the table of entities in `path`."
    )
    group_by: Words = Field((), description="Every study is broken down by these columns.")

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

    A data set that only recorded responses have may be listed for `group_by`, `scorer` or `label`.
    """
    if sum(map(bool, (given.catalogue, given.path, given.hub or given.hub_by_language))) > 1:
        raise KeyProblem("path", "give only one of 'catalogue', 'path' and 'hub'")
    if given.path or given.hub or given.hub_by_language:
        return given
    entry = given.catalogue or name
    if entry not in catalogue():
        if set() < set(given.model_dump(exclude_defaults=True)) <= {"group_by", "scorer", "label"}:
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
