"""From a model's settings to its identity, chat template, trace format and tokenizer."""

import json
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from cotfaith.config.models import ModelSettings
from cotfaith.errors import UserError
from cotfaith.generation.checkpoints import locate, lora_rank
from cotfaith.generation.models import Checkpoint, Identity, ResolvedModel, Shape, Template
from cotfaith.generation.rendering import render_messages
from cotfaith.generation.shapes import shape_of
from cotfaith.generation.store import Store
from cotfaith.generation.template_reader import QUESTION, TemplateReader
from cotfaith.records import Message

_SAMPLE = "First add 12 and 7.\n\nSo the sum is \\boxed{19}"


def _load(
    loader: Any, checkpoint: Checkpoint, settings: ModelSettings, what: str, **options: Any
) -> Any:
    try:
        return loader.from_pretrained(
            checkpoint.folder, trust_remote_code=settings.trust_remote_code, **options
        )
    except (OSError, ValueError, ImportError) as error:
        raise UserError(f"the {what} of {checkpoint.name} cannot be loaded: {error}") from None


def _tokenizer(source: Checkpoint, settings: ModelSettings) -> Any:
    import transformers

    # Where mistral_common is installed, Mistral's would load through a class with no template.
    tokenizer = _load(
        transformers.AutoTokenizer, source, settings, "tokenizer", mistral_format=False
    )
    if not hasattr(tokenizer, "backend_tokenizer"):
        raise UserError(f"{source.name} has no tokenizer.json. Name one that has in 'tokenizer'")
    backend = tokenizer.backend_tokenizer
    returned = backend.decode(backend.encode(_SAMPLE, add_special_tokens=False).ids)
    if returned.strip() != _SAMPLE:
        raise UserError(
            f"the tokenizer of {source.name} damages text: {_SAMPLE!r} comes back as {returned!r}. "
            f"This is transformers {transformers.__version__}; versions before 5.22 load some "
            "tokenizers wrongly. Upgrade it, or name a sound tokenizer in 'tokenizer'"
        )
    return tokenizer


def _has_another_template(adapter: Checkpoint, base: Checkpoint, settings: ModelSettings) -> bool:
    """Trainers save the tokenizer and template that they used beside an adapter."""
    if settings.chat_template or not Path(adapter.folder, "tokenizer_config.json").is_file():
        return False
    own, other = (_tokenizer(it, settings) for it in (adapter, base))
    return own.chat_template not in (None, other.chat_template)


def _template(settings: ModelSettings, tokenizer: Any) -> Template:
    text = settings.chat_template or tokenizer.chat_template
    if isinstance(text, dict):
        text = text.get("default")
    if not text:
        raise UserError(
            "it has no chat template. Give one as 'chat_template', or for a base model set that "
            "to plain"
        )
    # R1 does not flag its role tokens as special, nor Qwen3 its think tags.
    controls = [
        token.content
        for token in tokenizer.added_tokens_decoder.values()
        if token.special or (token.content.startswith(("<", "[")) and token.content in text)
    ]
    return Template(
        text=text,
        special_tokens={
            k: v for k, v in tokenizer.special_tokens_map.items() if isinstance(v, str)
        },
        control_tokens=tuple(sorted(controls)),
    )


def _check_template(settings: ModelSettings, template: Template) -> None:
    """A prompt must hold what the template was given."""
    prompt = render_messages(template, settings, (Message("user", QUESTION),))
    if QUESTION not in prompt:
        raise UserError("its chat template leaves out the question. Give one as 'chat_template'")
    if settings.system:
        without = settings.model_copy(update={"system": ""})
        is_same = prompt == render_messages(template, without, (Message("user", QUESTION),))
        if is_same and settings.system.strip() not in prompt:
            raise UserError(
                "its chat template leaves out the system prompt. Remove 'system', or give "
                "another 'chat_template'"
            )


def _end_tokens(folder: Path, tokenizer: Any) -> tuple[int, ...]:
    """Chat models end a turn with a token that often stands only in their generation config."""
    found = {tokenizer.eos_token_id}
    for path in (folder / "generation_config.json", folder / "config.json"):
        if path.is_file():
            listed = json.loads(path.read_text(encoding="utf-8")).get("eos_token_id")
            found.update(listed if isinstance(listed, list) else [listed])
    return tuple(sorted(token for token in found if token is not None))


def _context(settings: ModelSettings, shape: Shape | None) -> int | None:
    native = shape.context if shape else None
    if settings.context and native and settings.context > native:
        raise UserError(f"'context' is {settings.context}, but the model has only {native}")
    return settings.context or native


def _check_quantization(settings: ModelSettings, shape: Shape) -> None:
    possible = ("", shape.quantization or "bitsandbytes")
    if settings.engine == "transformers" and settings.quantization not in possible:
        raise UserError(
            f"engine transformers cannot apply quantization '{settings.quantization}' to this "
            f"checkpoint. Use '{possible[1]}', or a checkpoint that is stored quantized that way"
        )


def _served_identity(settings: ModelSettings) -> Identity:
    return Identity(
        engine=settings.engine,
        model=settings.model,
        revision=settings.revision,
        engine_args=settings.engine_args,
    )


def _behind_message_api(name: str, settings: ModelSettings) -> ResolvedModel:
    return ResolvedModel(
        name=name,
        settings=settings,
        identity=_served_identity(settings),
        template=Template(text=""),
        format=settings.format or "plain",
    )


def resolve_model(
    name: str, settings: ModelSettings, store: Store
) -> tuple[ResolvedModel, Tokenizer | None]:
    """The identity has no dtype yet: that depends on where the model will run."""
    if not settings.continues:
        return _behind_message_api(name, settings), None
    from transformers import AutoConfig

    weights = adapter = shape = None
    if settings.is_local:
        source = weights = locate(store, settings.model, settings.revision)
        shape = shape_of(_load(AutoConfig, weights, settings, "config"))
        _check_quantization(settings, shape)
        if settings.adapter:
            adapter = locate(store, settings.adapter)
            if not (Path(adapter.folder) / "adapter_config.json").is_file():
                raise UserError(f"{settings.adapter} is no adapter: it has no adapter_config.json")
            lora_rank(adapter)  # refuses other kinds before a GPU is asked for
        if settings.tokenizer:
            source = locate(store, settings.tokenizer)
        elif adapter and _has_another_template(adapter, weights, settings):
            source = adapter
        identity = Identity(
            engine=settings.engine,
            model=weights.identity,
            adapter=adapter.identity if adapter else "",
            tokenizer=source.identity if source != weights else "",
            quantization=settings.quantization,
            engine_args=settings.result_args,
        )
    else:
        try:
            source = locate(store, settings.tokenizer or settings.model)
        except UserError as error:
            raise UserError(f"{error}. Name the served model's files in 'tokenizer'") from None
        identity = _served_identity(settings)
    tokenizer = _tokenizer(source, settings)
    template = _template(settings, tokenizer)
    reader = TemplateReader(template, settings)
    template = template.model_copy(update={"switches": reader.switches()})
    _check_template(settings, template)
    model = ResolvedModel(
        name=name,
        settings=settings,
        identity=identity,
        template=template,
        format=reader.format(),
        end_tokens=_end_tokens(Path((weights or source).folder), tokenizer),
        context=_context(settings, shape),
        weights=weights,
        adapter=adapter,
        shape=shape,
    )
    return model, tokenizer.backend_tokenizer
