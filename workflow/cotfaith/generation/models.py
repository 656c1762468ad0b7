"""A model once its name has been settled into exact files."""

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from cotfaith.config.models import Format, ModelSettings
from cotfaith.hashing import digest


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Identity(_Frozen):
    """The model's part of a completion's address. A nickname, path or URL is no part of it.

    `stored_as` is the key that it had while its `engine_args` held more.
    """

    engine: str
    model: str
    revision: str = ""
    adapter: str = ""
    tokenizer: str = ""
    quantization: str = ""
    dtype: str = ""
    engine_args: dict[str, JsonValue] = {}
    stored_as: str = Field("", pattern=r"^[0-9a-f]*$")

    @property
    def key(self) -> str:
        # Empty fields are left out, so that adding a field moves no stored address.
        return self.stored_as or digest(self.model_dump(exclude_defaults=True), length=24)


class Checkpoint(_Frozen):
    """A hub repository at a commit, or a folder with the digest of its content."""

    name: str
    version: str
    folder: str
    on_hub: bool
    stamp: str = ""

    @property
    def identity(self) -> str:
        return f"{self.name}@{self.version}" if self.on_hub else f"folder@{self.version}"


class Shape(_Frozen):
    """What decides how much memory a model needs."""

    parameters: float
    layers: int
    heads: int
    kv_heads: int
    head_size: int
    context: int | None = None
    family: str = ""
    dtype: str = ""
    quantization: str = ""
    bits: int | None = None


class Template(_Frozen):
    """All that rendering needs, so that it runs without transformers or the network.

    `switches` are the variables that turn thinking on.
    """

    text: str
    special_tokens: dict[str, str] = {}
    control_tokens: tuple[str, ...] = ()
    switches: dict[str, JsonValue] = {}


class ResolvedModel(_Frozen):
    name: str
    settings: ModelSettings
    identity: Identity
    template: Template
    format: Format
    end_tokens: tuple[int, ...] = ()
    context: int | None = None
    weights: Checkpoint | None = None
    adapter: Checkpoint | None = None
    shape: Shape | None = None
    gpus: int = 0
