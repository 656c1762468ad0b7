"""What transformers makes of a checkpoint that is stored quantized."""

from importlib.util import find_spec

from cotfaith.errors import UserError
from cotfaith.generation.models import ResolvedModel

# transformers may hold these in 16 bits, where vLLM keeps them as they are stored.
UNPACKED = ("compressed-tensors", "fp8", "mxfp4")

_PACKAGES = {
    "awq": ["gptqmodel"],
    "gptq": ["gptqmodel", "optimum"],
    "compressed-tensors": ["compressed-tensors"],
    "bitsandbytes": ["bitsandbytes"],
}
# transformers has no loader for these. It would pass over their scales, with a warning.
_ONLY_VLLM = ("modelopt",)


def as_probed(model: ResolvedModel) -> ResolvedModel:
    """For sizing the job that takes its activations, which is always transformers'."""
    assert model.shape
    if model.shape.quantization not in UNPACKED:
        return model
    shape = model.shape.model_copy(update={"quantization": "", "bits": None})
    return model.model_copy(update={"shape": shape})


def check_loader(model: ResolvedModel) -> None:
    """Where torch is absent, as in the light conda environment, the job has other packages."""
    assert model.shape
    method = model.shape.quantization
    if method.startswith(_ONLY_VLLM):
        raise UserError(f"transformers cannot load a {method} checkpoint. Use an unquantized one")
    absent = [it for it in _PACKAGES.get(method, ()) if not find_spec(it.replace("-", "_"))]
    if absent and find_spec("torch"):
        raise UserError(
            f"transformers cannot load this {method} checkpoint without further packages. "
            f"Run `pip install {' '.join(absent)}`, or use an unquantized checkpoint"
        )
