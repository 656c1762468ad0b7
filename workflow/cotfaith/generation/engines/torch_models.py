"""Loading a model with transformers."""

import os
from pickle import UnpicklingError
from typing import Any

import torch
from transformers import AutoModelForCausalLM, BitsAndBytesConfig, FineGrainedFP8Config, Mxfp4Config
from transformers.utils import logging

from cotfaith.errors import UserError
from cotfaith.generation.checkpoints import check_unchanged, lora_rank
from cotfaith.generation.engines.torch_linear import widen_linear_layers
from cotfaith.generation.engines.torch_threads import fit_threads
from cotfaith.generation.models import Checkpoint, ResolvedModel


def _device_map(model: ResolvedModel) -> str:
    if os.environ.get("COTFAITH_DEVICE") == "cpu":
        return "cpu"
    if torch.cuda.is_available() and model.settings.gpus != 0:
        return "auto" if torch.cuda.device_count() > 1 else "cuda"
    if model.gpus:
        raise UserError("this job was given a GPU, but torch finds none. Check the CUDA driver")
    return "mps" if torch.backends.mps.is_available() else "cpu"


def _quantization(model: ResolvedModel, dtype: torch.dtype) -> dict[str, Any]:
    """A checkpoint that is stored quantized loads as it is, unless it needs the hub's kernels.

    A job cannot reach the hub, so those are unpacked.
    """
    assert model.shape
    if config := {"fp8": FineGrainedFP8Config, "mxfp4": Mxfp4Config}.get(model.shape.quantization):
        return {"quantization_config": config(dequantize=True)}
    if model.settings.quantization != "bitsandbytes" or model.shape.quantization:
        return {}
    four_bits = BitsAndBytesConfig(
        load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_compute_dtype=dtype
    )
    return {"quantization_config": four_bits}


def _adapted(network: Any, adapter: Checkpoint) -> Any:
    from peft import PeftModel

    try:
        network = PeftModel.from_pretrained(network, adapter.folder).get_base_model()
    except (ValueError, RuntimeError) as error:
        reason = " ".join(str(error).split())[:300]
        raise UserError(f"the adapter {adapter.name} cannot be applied: {reason}") from None
    # peft leaves these at zero, with a warning, if the adapter's weights have other names.
    added = [weight for name, weight in network.named_parameters() if "lora_B" in name]
    if added and not any(weight.any() for weight in added):
        raise UserError(f"the adapter {adapter.name} changes nothing in this model")
    return network


def _load(model: ResolvedModel) -> Any:
    assert model.weights
    check_unchanged(model)
    if model.adapter:
        lora_rank(model.adapter)
    logging.disable_progress_bar()
    dtype, device = getattr(torch, model.identity.dtype), _device_map(model)
    if device == "cpu":
        fit_threads()
    network, loading = AutoModelForCausalLM.from_pretrained(
        model.weights.folder,
        dtype=dtype,
        device_map=device,
        trust_remote_code=model.settings.trust_remote_code,
        output_loading_info=True,
        **_quantization(model, dtype),
        **model.settings.engine_args,
    )
    if missing := sorted(loading["missing_keys"]):
        # transformers would fill them with random numbers and carry on.
        raise UserError(f"{model.weights.name} lacks {len(missing)} weights, such as {missing[0]}")
    if model.adapter:
        network = _adapted(network, model.adapter)
    widen_linear_layers(network)
    if device == "cpu":
        network.register_forward_pre_hook(fit_threads)
    return network.eval()


def load_model(model: ResolvedModel) -> Any:
    try:
        return _load(model)
    except UnpicklingError:  # torch's own message advises running the file's code
        raise UserError(
            "a .bin file of the model or its adapter holds more than weights, and is not loaded. "
            "Use safetensors files"
        ) from None
