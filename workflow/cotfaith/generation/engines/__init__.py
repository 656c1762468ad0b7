"""The engines. Each is imported only by the job that runs it."""

from typing import TYPE_CHECKING, Protocol

from cotfaith.config.models import ModelSettings
from cotfaith.errors import UserError
from cotfaith.generation.models import ResolvedModel
from cotfaith.generation.orders import Engine, Order, Refusal
from cotfaith.generation.tokens import Tokens
from cotfaith.records import Completion

if TYPE_CHECKING:
    from cotfaith.generation.engines.anthropic_messages import AnthropicEngine
    from cotfaith.generation.engines.openai_chat import ChatEngine

# The module that each engine needs, and the extra of this package that brings it.
NEEDS = {"vllm": ("vllm", "gpu"), "transformers": ("torch", "local")}


class MessageApi(Engine, Protocol):
    def ask_once(self, order: Order) -> Completion | Refusal:
        """A passing fault is raised, and not waited for."""


def not_installed(name: str, engine: str) -> UserError:
    module, extra = NEEDS[engine]
    return UserError(
        f"models.{name}: engine {engine} needs {module}, which is not installed. "
        f"Install cotfaith's extra '{extra}', or choose another 'engine'"
    )


def no_encoder() -> UserError:
    return UserError(
        "studies.resampling.encoder: a sentence encoder needs torch, which is not installed. "
        "Install cotfaith's extra 'local', or set it to null and do without "
        "importance_counterfactual"
    )


def open_chat_api(name: str, settings: ModelSettings) -> "ChatEngine | AnthropicEngine":
    if settings.engine == "openai-chat":
        from cotfaith.generation.engines.openai_chat import ChatEngine

        return ChatEngine(name, settings)
    from cotfaith.generation.engines.anthropic_messages import AnthropicEngine

    return AnthropicEngine(name, settings)


def open_message_api(name: str, settings: ModelSettings) -> MessageApi:
    if settings.engine != "google-translate":
        return open_chat_api(name, settings)
    from cotfaith.generation.engines.google_translate import TranslateEngine

    return TranslateEngine(name, settings)


def open_engine(model: ResolvedModel, tokens: Tokens) -> Engine:
    engine = model.settings.engine
    try:
        if engine == "vllm":
            from cotfaith.generation.engines.vllm_offline import VllmEngine

            return VllmEngine(model, tokens)
        if engine == "transformers":
            from cotfaith.generation.engines.transformers_local import TransformersEngine

            return TransformersEngine(model, tokens)
    except ModuleNotFoundError as error:
        if error.name == NEEDS[engine][0]:
            raise not_installed(model.name, engine) from None
        raise
    if not model.settings.continues:
        return open_message_api(model.name, model.settings)
    from cotfaith.generation.engines.openai_completions import CompletionsEngine

    return CompletionsEngine(model, tokens)
