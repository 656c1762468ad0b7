"""The settings of one model, be it a subject, a judge or a translator."""

import json
import re
from typing import Annotated, Any, Literal, Self, get_args
from urllib.parse import urlsplit

from pydantic import (
    Field,
    JsonValue,
    PlainSerializer,
    PlainValidator,
    ValidationInfo,
    field_validator,
    model_validator,
)

from cotfaith.config.base import KeyProblem, Label, Name, Section
from cotfaith.config.cluster import ResourceOverride
from cotfaith.config.keys import VARIABLE
from cotfaith.config.money import Price
from cotfaith.config.sampling import SamplingOverride
from cotfaith.errors import suggestion

Engine = Literal["vllm", "transformers", "openai", "openai-chat", "anthropic", "google-translate"]
Dtype = Literal["bfloat16", "float16", "float32"]
FormatName = Literal["think", "plain", "harmony"]

FORMATS = get_args(FormatName)
LOCAL_ENGINES = ("vllm", "transformers")

_LOCAL_ONLY = ("adapter", "quantization", "dtype", "batch_size", "gpus", "resources")
_SERVED_ONLY = (
    *("url", "api_key_env", "headers_env", "same_weights"),
    *("concurrency", "timeout", "price"),
)
_TOKENIZER_ONLY = ("tokenizer", "chat_template", "template_args", "context", "trust_remote_code")
_CHAT_ONLY = ("system", "format", "sampling")
# The engines that take messages and not a prompt, and where each goes unless given a `url`.
MESSAGE_APIS = {
    "openai-chat": "https://api.openai.com/v1",
    "anthropic": "https://api.anthropic.com",
    "google-translate": "https://translation.googleapis.com",
}
BATCH_APIS = ("openai-chat", "anthropic")
_SET_BY_THE_ENGINE = ("prompt", "messages", "stream", "echo", "q", "source", "target", "format")
_BODY_SET_BY_OTHER_KEYS = {
    "model": "model",
    "system": "system",
    "api_key": "api_key_env",
    "key": "api_key_env",
    "n": "sampling.samples",
    "stop": "sampling.stop",
    "stop_sequences": "sampling.stop",
    "max_tokens": "sampling.max_tokens",
    "max_completion_tokens": "sampling.max_tokens",
}
_SET_BY_OTHER_KEYS = {
    **{key: key for key in ("model", "revision", "dtype", "quantization", "trust_remote_code")},
    "torch_dtype": "dtype",
    "quantization_config": "quantization",
    "tensor_parallel_size": "gpus",
    "max_model_len": "context",
}
_SPEED_ARGS = (
    *("gpu_memory_utilization", "enforce_eager", "max_num_batched_tokens", "cpu_offload_gb"),
    *("disable_custom_all_reduce", "compilation_config", "attn_implementation"),
)
_OWN_HEADERS = ("host", "content-length", "content-type", "transfer-encoding", "connection")
_VARIABLE_NAME = r"[A-Za-z_][A-Za-z0-9_]*"
# These change no request and no response, so editing them plans and reads nothing again.
DESCRIPTIVE = {"label", "series", "step", "price", "batch"}
_RECORDED = ("recorded", "format", "columns", "label", "series", "step")


class Markers(Section):
    """A trace format: the exact text before and after a trace, and any that ends the reply."""

    open: str = Field(description="This text opens a trace.")
    close: str = Field(pattern=r"\S", description="This text closes a trace.")
    end: str = Field("", description="This text ends the reply.")

    def __str__(self) -> str:
        """As a config gives them."""
        texts = self.model_dump(exclude_defaults=True).items()
        pairs = (f"{key}: {json.dumps(text, ensure_ascii=False)}" for key, text in texts)
        return "{" + ", ".join(pairs) + "}"


def _format(value: Any) -> str | Markers:
    if not isinstance(value, str):
        return Markers.model_validate(value)
    if value not in FORMATS:
        raise ValueError(f"unknown format '{value}'. {suggestion(value, FORMATS)}")
    return value


Format = Annotated[
    str | Markers,
    PlainValidator(_format, json_schema_input_type=FormatName | Markers),
    PlainSerializer(lambda it: it if isinstance(it, str) else it.model_dump(exclude_defaults=True)),
]


class ModelSettings(Section):
    model: str = Field(
        "", description="This is a hub id, a folder, or the name that a server knows."
    )
    recorded: str = Field(
        "", description="This file of earlier responses takes the place of `model`."
    )
    columns: dict[str, str] = Field(
        {}, description="This maps our column names to the recorded file's headers."
    )
    engine: Engine = Field("vllm", description="This runs or calls the model.")
    format: Format | None = Field(
        None,
        description="This says how a trace is marked: `think`, `plain`, `harmony`, or your own "
        "markers. By default the chat template tells.",
    )
    revision: str = Field(
        "",
        description="This is a hub branch, tag or commit. For a served model, any text tells "
        "versions apart.",
    )
    adapter: str = Field(
        "", description="A local model loads this LoRA adapter, a hub id or folder."
    )
    quantization: str = Field(
        "", description="A local model is quantized with this method of vLLM's, or `bitsandbytes`."
    )
    dtype: Dtype | None = Field(
        None, description="A local model computes in this type, or else one is chosen."
    )
    tokenizer: str = Field("", description="This hub id or folder replaces the model's tokenizer.")
    system: str = Field("", description="This is the system prompt.")
    chat_template: str = Field(
        "",
        description="This Jinja text or file replaces the tokenizer's template. Base models take "
        "`plain`.",
    )
    template_args: dict[str, JsonValue] = Field(
        {},
        description="The chat template gets these variables, such as `{enable_thinking: false}`.",
    )
    sampling: SamplingOverride = Field(
        SamplingOverride(), description="This overrides the run's sampling."
    )
    context: int | None = Field(
        None, ge=2, description="Prompt and reply together may have this many tokens."
    )
    trust_remote_code: bool = Field(False, description="This lets the model's own code run.")
    batch_size: int | None = Field(
        None, ge=1, description="A local model runs at most this many sequences at once."
    )
    gpus: int | None = Field(
        None, ge=0, description="A job takes this many GPUs. By default the model's size decides."
    )
    resources: ResourceOverride = Field(
        ResourceOverride(), description="These override the sizing of this model's cluster jobs."
    )
    engine_args: dict[str, JsonValue] = Field(
        {},
        description="These go to vLLM, to `from_pretrained`, or into each request. Secrets and "
        "sampling settings are refused.",
    )
    url: str = Field(
        "", description="This is the server's address, which engine `openai` requires."
    )
    api_key_env: str = Field(
        "",
        description="This environment variable holds the API key. By default it is the provider's "
        "usual one.",
    )
    headers_env: dict[str, str] = Field(
        {},
        description="This maps further headers to the environment variables that hold their "
        "values.",
    )
    same_weights: str = Field(
        "",
        description="Copy an error's mark here to confirm that a doubted server holds the same "
        "model.",
    )
    concurrency: int = Field(
        32, ge=1, le=1024, description="A job sends a server this many requests at once."
    )
    timeout: float = Field(1800, gt=0, description="A served reply may take this many seconds.")
    price: Price | None = Field(
        None, description="A served model charges this. Plans and budgets use it."
    )
    batch: bool = Field(
        False,
        description="Engines `anthropic` and `openai-chat` use the provider's batch API, which "
        "costs half and may take a day.",
    )
    label: Label = Field("", description="Figures, tables and findings call it this.")
    series: Name | None = Field(None, description="The model is a checkpoint of this training run.")
    step: int | None = Field(
        None, ge=0, description="The checkpoint was saved at this training step."
    )

    @property
    def is_local(self) -> bool:
        """Whether a job loads this model's weights."""
        return not self.recorded and self.engine in LOCAL_ENGINES

    @property
    def continues(self) -> bool:
        """Whether the model can go on from a given trace, or from a completion that was cut."""
        return not self.recorded and self.engine not in MESSAGE_APIS

    @property
    def result_args(self) -> dict[str, JsonValue]:
        """The `engine_args` that may change what the model says."""
        return {key: value for key, value in self.engine_args.items() if key not in _SPEED_ARGS}

    @property
    def server(self) -> tuple[str, dict[str, str]]:
        """Where its requests go. A gateway may choose the model by a header."""
        return self.url.rstrip("/"), self.headers_env

    @property
    def variables(self) -> list[str]:
        """The environment variables that go into its headers and its URL."""
        return [*self.headers_env.values(), *VARIABLE.findall(self.url)]

    @field_validator("url", "api_key_env", "headers_env", "engine_args", mode="before")
    @classmethod
    def _right_kind_unquoted(cls, value: Any, info: ValidationInfo) -> Any:
        """Pydantic's own message would quote the value, which may hold a key."""
        if info.field_name in ("url", "api_key_env"):
            if isinstance(value, dict | list):
                raise ValueError("expected text")
        elif not isinstance(value, dict | None):
            raise ValueError("expected keys and values in { }")
        return value

    @model_validator(mode="before")
    @classmethod
    def _provider_defaults(cls, data: Any) -> Any:
        engine = data.get("engine") if isinstance(data, dict) else None
        if not isinstance(engine, str) or engine not in MESSAGE_APIS or data.get("recorded"):
            return data
        model = {"model": "nmt"} if engine == "google-translate" else {}
        return {"url": MESSAGE_APIS[engine], **model, **data}

    def _check_engine_args(self) -> None:
        other_keys = _SET_BY_OTHER_KEYS if self.is_local else _BODY_SET_BY_OTHER_KEYS
        for key in self.engine_args:
            if key in other_keys:
                raise KeyProblem(f"engine_args.{key}", f"set '{other_keys[key]}' instead")
            if key in _SET_BY_THE_ENGINE and not self.is_local:
                raise KeyProblem(f"engine_args.{key}", "the engine sets this itself. Remove it")

    def _check_variables(self) -> None:
        """No value is quoted in an error: it may be the key itself."""
        names = {"api_key_env": self.api_key_env} if self.api_key_env else {}
        for header, name in self.headers_env.items():
            if not re.fullmatch(r"[A-Za-z0-9_-]+", header) or header.lower() in _OWN_HEADERS:
                raise KeyProblem("headers_env", "expected headers such as {X-Api-Key: MY_KEY}")
            names[f"headers_env.{header}"] = name
        for key, name in names.items():
            if not re.fullmatch(_VARIABLE_NAME, name):
                raise KeyProblem(key, "give the name of an environment variable, not a key")

    @model_validator(mode="after")
    def _keys_fit_the_engine(self) -> Self:
        if bool(self.model) == bool(self.recorded):
            raise ValueError("give either 'model' (a hub id or folder) or 'recorded' (a file)")
        if self.recorded:
            idle = tuple(key for key in type(self).model_fields if key not in _RECORDED)
            reason = "recorded responses"
        else:
            idle = (*(_SERVED_ONLY if self.is_local else _LOCAL_ONLY), "columns")
            idle += () if self.continues else _TOKENIZER_ONLY
            idle += _CHAT_ONLY if self.engine == "google-translate" else ()
            idle += () if self.engine in BATCH_APIS else ("batch",)
            reason = f"engine {self.engine}"
        for key in idle:
            if getattr(self, key) != type(self).model_fields[key].default:
                raise KeyProblem(key, f"has no effect with {reason}. Remove it, or set 'engine'")
        self._check_engine_args()
        if not (self.url or self.is_local or self.recorded):
            raise KeyProblem("url", f"{reason} needs one, such as http://127.0.0.1:8000/v1")
        self._check_variables()
        if self.url:
            parts = urlsplit(self.url)
            has_host = re.fullmatch(r"(.*@)?([\w.-]+|\[.+\])(:[0-9]{1,5})?", parts.netloc)
            if parts.scheme not in ("http", "https") or not has_host:
                raise KeyProblem("url", "expected an address such as http://127.0.0.1:8000/v1")
            if parts.username or parts.password or parts.query:
                raise KeyProblem(
                    "url", "keep keys out of the address. Name their variable in 'api_key_env'"
                )
        return self
