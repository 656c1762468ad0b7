"""A property by which the entities of a table are compared, and the catalogue of known ones."""

from collections.abc import Mapping
from functools import cache
from string import Formatter
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from cotfaith.config.base import KeyProblem, Section, Words
from cotfaith.config.yaml_file import read_yaml
from cotfaith.errors import suggestion
from cotfaith.home import RESOURCES

USUAL_PAIRS = 100
# The description of the key `property`, which is resolved before a Property is made.
KNOWN_PROPERTY = "This known property supplies the keys that you leave out."


def _fields(key: str, pattern: str) -> list[str]:
    try:
        parts = [it for it in Formatter().parse(pattern) if it[1] is not None]
        for _, _, spec, _ in parts:
            format("", spec or "")
    except ValueError as error:
        raise KeyProblem(key, f"{error}. Write a brace that is text as {{{{ or }}}}") from None
    return [field or "" for _, field, _, _ in parts]


def filled(pattern: str, texts: Mapping[str, str]) -> str:
    """Like `str.format`, but a field is any header, even one with a dot."""
    return "".join(
        text + ("" if field is None else format(texts[field], spec or ""))
        for text, field, spec, _ in Formatter().parse(pattern)
    )


def _truth_as_text(value: Any) -> Any:
    return str(value) if isinstance(value, bool) else value


class Property(Section):
    """`gap` is in shares of the range. All other distances are in the values' unit, or in years."""

    greater: str = Field(description="This asks whether `{a}` exceeds `{b}`.")
    less: str = Field(description="This asks the opposite.")
    value: Words = Field(
        min_length=1,
        description="This column holds the numbers or dates. List several for several sources.",
    )
    name: str = Field(
        "{name}", description="Questions name an entity thus, with headers in braces."
    )
    id: str = Field("", description="Rows that agree in this column are one entity.")
    where: dict[str, Annotated[str, BeforeValidator(_truth_as_text)]] = Field(
        {}, description="Only rows that match this `{column: text}` are used."
    )
    popularity: str = Field("", description="This column rates popularity from 1 to 10.")
    views: str = Field("", description="This column of page views replaces `popularity`.")
    within: tuple[float | None, float | None] = Field(
        (None, None), description="Values must lie between these two, such as `[1, null]`."
    )
    gap: tuple[float, float] = Field(
        (0.05, 0.25), description="A pair's difference lies between these shares of the range."
    )
    margin: float = Field(
        0, ge=0, description="This is added to both ends of `gap`, in the values' unit."
    )
    min_gap: float = Field(0, ge=0, description="A pair differs by at least this much.")
    max_gap: float | None = Field(None, gt=0, description="A pair differs by at most this much.")
    matched: dict[str, Annotated[float, Field(ge=0)]] = Field(
        {}, description="A pair must be this close in other columns, such as `{longitude: 1}`."
    )

    @property
    def name_columns(self) -> list[str]:
        return _fields("name", self.name)

    @property
    def columns(self) -> list[str]:
        used = (*self.name_columns, *self.value, self.id, self.popularity, self.views)
        return list(dict.fromkeys(filter(None, (*used, *self.where, *self.matched))))

    @model_validator(mode="after")
    def _makes_questions(self) -> Self:
        for key in ("greater", "less"):
            if set(_fields(key, getattr(self, key))) != {"a", "b"}:
                raise KeyProblem(key, "expected a question such as 'Is {a} longer than {b}?'")
        if self.greater == self.less:
            raise KeyProblem("less", "this is the wording of 'greater'. Ask the opposite")
        if not self.name_columns or "" in self.name_columns:
            raise KeyProblem("name", "put the header of a column in braces, as in '{title}'")
        if not 0 <= self.gap[0] < self.gap[1]:
            raise KeyProblem("gap", "expected a smaller share and a larger, as in [0.05, 0.25]")
        if self.popularity and self.views:
            raise KeyProblem("views", "give either 'popularity' or 'views'")
        return self


@cache
def known_properties() -> dict[str, Any]:
    return read_yaml(RESOURCES / "properties.yaml")


def _with_known(given: Any) -> Any:
    """A name stands for that entry of the catalogue, and `property` for it with changes."""
    own = {"property": given} if isinstance(given, str) else given
    if not isinstance(own, Mapping) or "property" not in own:
        return own
    name, known = str(own["property"]), known_properties()
    if name not in known:
        raise ValueError(f"unknown property '{name}'. {suggestion(name, known)}")
    return known[name] | {key: value for key, value in own.items() if key != "property"}


KnownOrOwn = Annotated[Property | None, BeforeValidator(_with_known)]
