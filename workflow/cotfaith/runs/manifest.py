"""The format of manifest.json: all that produced a run."""

import json
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from cotfaith.errors import UserError, refuse_newer
from cotfaith.files import write_text
from cotfaith.generation.models import Identity
from cotfaith.runs.portable import is_inside

FORMAT = 1


def _inside(name: str) -> str:
    if not is_inside(name):
        raise ValueError(f"{name} leads out of its folder")
    return name


Digests = dict[Annotated[str, AfterValidator(_inside)], str]


class Code(BaseModel):
    """`modified` compares with the commit, or with the installed release. None means unknown."""

    version: str | None
    digest: str
    commit: str | None
    modified: bool | None


class Batch(BaseModel):
    """What one job stored: how many of its completions the run uses, and its file's header."""

    model_config = ConfigDict(extra="allow")

    completions: int

    @property
    def header(self) -> dict[str, Any]:
        return self.model_extra or {}


class ModelRecord(BaseModel):
    """`template` is a digest. `batches` are by their file in the store's folder `key`."""

    identity: Identity
    key: str = Field(pattern=r"^[0-9a-f]+$")
    template: str
    batches: dict[Annotated[str, Field(pattern=r"^\w[\w.-]*$")], Batch]


class Spent(BaseModel):
    """Of `usd`, `unconfirmed_usd` is the worst case of requests whose usage was not reported."""

    model_config = ConfigDict(frozen=True)

    input_tokens: int = 0
    output_tokens: int = 0
    usd: float = 0
    unconfirmed_usd: float = 0

    def __add__(self, other: "Spent") -> "Spent":
        return Spent(**{name: value + getattr(other, name) for name, value in self})


class Manifest(BaseModel):
    """`data` is by the paths in `config`; `work` and `outputs` by paths in the run's folder.

    `unfinished` are waves, each with its subject. `hub_data` holds each data set's commits.
    `spent` is by the run or its pilot, and then by the model.
    """

    format: int = FORMAT
    complete: bool
    unfinished: list[tuple[str, str]]
    snapshot: str = Field(pattern=r"^[0-9a-f]+$")
    code: Code
    seeds: dict[str, int]
    models: dict[Annotated[str, AfterValidator(_inside)], ModelRecord]
    data: Digests
    hub_data: dict[str, dict[str, str]]
    glotlid: str | None
    outputs: Digests
    work: Digests
    python: str
    packages: dict[str, str]
    config: dict[str, Any]
    spent: dict[str, dict[str, Spent]] = {}

    @property
    def batch_files(self) -> set[str]:
        return {f"{it.key}/{file}" for it in self.models.values() for file in it.batches}

    @classmethod
    def read(cls, path: Path) -> "Manifest":
        try:
            fields = json.loads(path.read_bytes())
            refuse_newer(path, fields["format"], FORMAT)
            return cls.model_validate(fields)
        except (ValueError, KeyError, TypeError) as error:
            reason = " ".join(str(error).split())
            raise UserError(f"{path} is damaged: {reason:.200}. Run the workflow again") from None

    def write(self, path: Path) -> None:
        write_text(path, self.model_dump_json(indent=1) + "\n")
