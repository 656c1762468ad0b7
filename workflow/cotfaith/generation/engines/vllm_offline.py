"""Engine `vllm`: vLLM in this process, stepped so that each completion is stored as it finishes."""

import json
import os
import platform
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from vllm import LLM, EngineArgs, SamplingParams, __version__
from vllm.inputs import tokens_input
from vllm.lora.request import LoRARequest
from vllm.model_executor.layers.quantization import QUANTIZATION_METHODS
from vllm.platforms import current_platform
from vllm.plugins import load_general_plugins
from vllm.sampling_params import RequestOutputKind, StructuredOutputsParams

from cotfaith.errors import UserError, suggestion
from cotfaith.generation.checkpoints import check_unchanged, lora_rank
from cotfaith.generation.engines.drafts import Draft, in_prefix_order
from cotfaith.generation.engines.vllm_cache import warm_start
from cotfaith.generation.engines.vllm_watch import watching_core
from cotfaith.generation.models import ResolvedModel
from cotfaith.generation.orders import Order
from cotfaith.generation.tokens import Tokens
from cotfaith.hashing import digest
from cotfaith.records import Completion

_LORA_RANKS = (8, 16, 32, 64, 128, 256, 320, 512)
# More than vLLM runs at once, so its batch stays full; the rest are tokenized as it works.
_IN_FLIGHT = 2048
_ADDED_PER_STEP = 64
_PROBE = "Three and four make seven, and twice that is"


def engine_arguments(model: ResolvedModel) -> dict[str, Any]:
    assert model.weights
    settings = model.settings
    arguments = {
        "model": model.weights.folder,
        "dtype": model.identity.dtype,
        "quantization": settings.quantization or None,
        "tensor_parallel_size": max(1, model.gpus),
        # -1 is the model's whole context if the memory holds it, else as much as it does.
        "max_model_len": settings.context or -1,
        "enable_prefix_caching": True,
        "trust_remote_code": settings.trust_remote_code,
        "generation_config": "vllm",
        "disable_log_stats": True,
        # Otherwise a model such as Gemma 3 keeps memory free for images.
        "language_model_only": True,
        # Free to write white space, a small model may never write anything else.
        "structured_outputs_config": {"backend": "guidance", "disable_any_whitespace": True},
    }
    if settings.batch_size:
        arguments["max_num_seqs"] = settings.batch_size
    if model.adapter:
        rank = lora_rank(model.adapter)
        fitting = min((size for size in _LORA_RANKS if size >= rank), default=rank)
        arguments |= {"enable_lora": True, "max_lora_rank": fitting}
        # Where this switch exists, an adapter's embeddings and head are ignored without it.
        if hasattr(EngineArgs, "enable_lora_embedding_modules"):
            arguments["enable_lora_embedding_modules"] = True
    return arguments | settings.engine_args


def _check_quantization(model: ResolvedModel) -> None:
    assert model.shape
    load_general_plugins()
    asked = model.settings.quantization
    if "bitsandbytes" in (asked, model.shape.quantization):
        if "bitsandbytes" not in QUANTIZATION_METHODS:
            raise UserError(
                "vLLM needs the package vllm-bnb-plugin for bitsandbytes. Install it, "
                "or use an AWQ, GPTQ or FP8 checkpoint, or engine transformers"
            )
    elif asked and asked not in QUANTIZATION_METHODS:
        known = suggestion(asked, QUANTIZATION_METHODS)
        raise UserError(f"vLLM has no quantization '{asked}'. {known}")


def _machinery() -> list[str]:
    """What compiled code is made by and for."""
    device = current_platform.get_device_name() if current_platform.is_cuda_alike() else ""
    return [__version__, torch.__version__, platform.python_version(), platform.machine(), device]


def _write_tokenizer(folder: Path, model: ResolvedModel, tokens: Tokens) -> None:
    config = {"tokenizer_class": "PreTrainedTokenizerFast", **model.template.special_tokens}
    (folder / "tokenizer_config.json").write_text(json.dumps(config), encoding="utf-8")
    (folder / "tokenizer.json").write_text(tokens.definition, encoding="utf-8")


class VllmEngine:
    def __init__(self, model: ResolvedModel, tokens: Tokens) -> None:
        os.environ.setdefault("VLLM_NO_USAGE_STATS", "1")
        # It is compiled anew for each empty cache, and requests with a seed cannot use it anyway.
        os.environ.setdefault("VLLM_USE_FLASHINFER_SAMPLER", "0")
        check_unchanged(model)
        _check_quantization(model)
        self._model, self._tokens = model, tokens
        arguments = engine_arguments(model)
        compiled = digest(arguments, *_machinery())
        if model.identity.tokenizer:
            # vLLM builds its grammars on a tokenizer, and the weights may have none beside them.
            self._tokenizer_folder = TemporaryDirectory()
            _write_tokenizer(Path(self._tokenizer_folder.name), model, tokens)
            arguments["tokenizer"] = self._tokenizer_folder.name
        with warm_start(compiled):
            self._llm = LLM(**arguments)
        self._engine = self._llm.llm_engine
        self._adapter = model.adapter and LoRARequest("adapter", 1, model.adapter.folder)
        self._submitted = 0
        # vLLM passes over an adapter's weights in silence if they have other names than its own.
        if model.adapter and self._probe(self._adapter) == self._probe(None):
            raise UserError(f"the adapter {model.adapter.name} changes nothing in this model")

    def _probe(self, adapter: LoRARequest | None) -> list[float]:
        """How likely the model finds its next tokens after a fixed text."""
        ids = self._tokens.encode(_PROBE)
        parameters = SamplingParams(temperature=0, max_tokens=4, ignore_eos=True, logprobs=5)
        with watching_core(self._engine.engine_core):
            [output] = self._llm.generate(
                {"prompt_token_ids": ids}, parameters, lora_request=adapter, use_tqdm=False
            )
        return [it.logprob for place in output.outputs[0].logprobs for it in place.values()]

    def _submit(self, draft: Draft) -> str:
        needed, held = len(draft.prompt) + draft.budget, self._engine.model_config.max_model_len
        if needed > held:
            # Cutting it short would make the result depend on the GPU.
            raise UserError(
                f"out of memory: a request needs {needed} tokens, and the GPU holds only {held}. "
                "Use more GPU memory, or lower 'max_tokens'"
            )
        decoding, seed, structure = draft.order.decoding, draft.order.stream_seed, None
        if decoding.json_schema:
            # vLLM cannot start a grammar half way, so a cut completion is replayed from its seed.
            draft.generated, seed = [], draft.order.seed
            structure = StructuredOutputsParams(json=decoding.json_schema)
        parameters = SamplingParams(
            temperature=decoding.temperature,
            top_p=decoding.top_p,
            top_k=decoding.top_k,
            seed=None if decoding.greedy else seed,
            max_tokens=draft.budget - len(draft.generated),
            stop_token_ids=list(self._model.end_tokens),
            detokenize=False,
            structured_outputs=structure,
            output_kind=RequestOutputKind.DELTA
            if draft.watches_text
            else RequestOutputKind.FINAL_ONLY,
        )
        self._submitted += 1
        name, prompt = str(self._submitted), tokens_input(draft.prompt + draft.generated)
        self._engine.add_request(name, prompt, parameters, lora_request=self._adapter)
        return name

    def generate(self, orders: Sequence[Order]) -> Iterator[tuple[Order, Completion]]:
        with watching_core(self._engine.engine_core):
            yield from self._generate(orders)

    def _generate(self, orders: Sequence[Order]) -> Iterator[tuple[Order, Completion]]:
        waiting = in_prefix_order(orders)[::-1]
        running: dict[str, Draft] = {}
        while waiting or running:
            for _ in range(min(len(waiting), _ADDED_PER_STEP, _IN_FLIGHT - len(running))):
                draft = Draft(waiting.pop(), self._model, self._tokens)
                running[self._submit(draft)] = draft
            for output in self._engine.step():
                if output.request_id not in running:
                    continue
                draft, choice = running[output.request_id], output.outputs[0]
                draft.extend(choice.token_ids)
                if output.finished and not draft.finish:
                    if choice.finish_reason != "stop":
                        raise UserError(f"vLLM ended a request with '{choice.finish_reason}'")
                    draft.finish = "stop"
                if draft.finish:
                    if not output.finished:
                        self._engine.abort_request([output.request_id])
                    yield running.pop(output.request_id).order, draft.completion()
                    waiting += draft.order.sequels()
