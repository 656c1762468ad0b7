"""What every section of a config shares: strictness, names and error messages."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    ValidationError,
    model_validator,
)
from pydantic import model_validator as validator

from cotfaith.config.keys import masked
from cotfaith.config.yaml_file import YesOrNo
from cotfaith.errors import UserError, suggestion
from cotfaith.records import POOLED

NAME_PATTERN = r"[A-Za-z0-9][A-Za-z0-9._+-]{0,99}"


class KeyProblem(ValueError):
    """A fault at a key below the section that is being validated."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


def _safe_name(name: str) -> str:
    if not re.fullmatch(NAME_PATTERN, name):
        raise ValueError(
            f"'{name}' cannot be a name. Use up to 100 letters, digits and . _ + -, "
            "starting with a letter or digit"
        )
    if name == POOLED:
        raise ValueError(f"'{POOLED}' marks pooled rows in the output. Choose another name")
    return name


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) else value


def _distinct(values: tuple[str, ...]) -> tuple[str, ...]:
    for value, count in Counter(values).items():
        if count > 1:
            raise ValueError(f"'{value}' is listed twice")
    return values


# Names become folders and wildcards, so nothing else may reach a path or a shell.
SafeName = AfterValidator(_safe_name)
Name = Annotated[str, SafeName]
# What figures, tables and sentences call it.
Label = Annotated[str, Field(max_length=80), AfterValidator(lambda it: " ".join(it.split()))]
OneOrMany = BeforeValidator(_as_list)
Distinct = AfterValidator(_distinct)
Words = Annotated[tuple[str, ...], OneOrMany, Distinct]


def _check_truth_values(key: str, value: Any, annotation: Any) -> None:
    types = {annotation, *get_args(annotation)}
    if isinstance(value, bool) and types & {int, float} and bool not in types:
        raise KeyProblem(key, f"expected a number, not {str(value).lower()}")
    # These go to other programs as they are, where the text 'no' counts as true.
    if isinstance(value, Mapping) and JsonValue in types:
        for name, argument in value.items():
            if isinstance(argument, YesOrNo):
                problem = f"write true or false, or put '{argument}' in quotes if it is text"
                raise KeyProblem(f"{key}.{name}", problem)


class Section(BaseModel):
    """A mapping in a config. It refuses unknown keys, and `key:` with nothing after it is `{}`."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False
    )

    @validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if isinstance(data, Mapping):
            fields = cls.model_fields
            for key, value in data.items():
                if key not in fields:
                    raise KeyProblem(str(key), f"unknown key. {suggestion(key, fields)}")
                if isinstance(value, bool | Mapping):
                    _check_truth_values(key, value, fields[key].annotation)
        return {} if data is None else data


def _problems(error: ValidationError) -> Iterator[tuple[str, str]]:
    for detail in error.errors(include_url=False):
        place = [str(part) for part in detail["loc"] if part != "[key]"]
        cause = detail.get("ctx", {}).get("error")
        message = str(cause) if cause else f"{detail['msg']}, not {detail['input']!r:.60}"
        if isinstance(cause, KeyProblem):
            place.append(cause.key)
        elif detail["type"] == "missing":
            message = "this key is required"
        elif detail["type"] in ("tuple_type", "list_type"):
            message = f"expected a list in [ ], not {detail['input']!r:.60}"
        elif detail["input"] is None and not cause:
            message = "this key has no value"
        elif detail["type"] == "too_short":
            message = "needs at least one entry"
        elif detail["type"] in ("model_type", "dict_type"):
            message = f"expected keys and values in {{ }}, not {detail['input']!r:.60}"
        elif detail["type"] == "literal_error":
            known = re.findall(r"'([^']*)'", detail["ctx"]["expected"])
            message = f"unknown value {detail['input']!r}. {suggestion(detail['input'], known)}"
        yield ".".join(place), masked(message)


@contextmanager
def below(key: str) -> Iterator[None]:
    """Report a fault found in the block as lying under `key`."""
    try:
        yield
    except ValidationError as error:
        place, message = next(_problems(error))
        raise KeyProblem(f"{key}.{place}".rstrip("."), message) from None
    except KeyProblem as error:
        raise KeyProblem(f"{key}.{error.key}", str(error)) from None


def of_a_file(error: OSError) -> str:
    """What the system says of a path. It says "File exists" of a file where a folder must go."""
    reason = "A file has this name" if isinstance(error, FileExistsError) else error.strerror
    return f"{error.filename!s:.200}: {reason}" if error.filename else str(error)


@contextmanager
def explained(source: object) -> Iterator[None]:
    """Turn a validation error into a message that names the file and the key."""
    try:
        yield
    except ValidationError as error:
        lines = [": ".join(filter(None, (str(source), *found))) for found in _problems(error)]
        raise UserError("\n".join(lines)) from None
    except KeyProblem as error:
        raise UserError(f"{source}: {error.key}: {error}") from None


class FileSection(Section):
    """Settings of one file, which may be given as its path alone."""

    path: str = Field(description="This is the file. A path alone may stand for the entry.")

    @model_validator(mode="before")
    @classmethod
    def _may_be_a_bare_path(cls, given: Any) -> Any:
        return {"path": given} if isinstance(given, str) else given

    @property
    def file(self) -> Path:
        return Path(self.path).expanduser()
