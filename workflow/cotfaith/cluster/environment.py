"""The environment in which a job loads its model."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from cotfaith.generation.engines.vllm_cache import JOB_CACHES

# By default these lie in the home folder, where jobs that start together read each other's
# half-written files.
_COMPILE_CACHES = (
    "VLLM_CACHE_ROOT",
    "TRITON_CACHE_DIR",
    "TORCHINDUCTOR_CACHE_DIR",
    "TORCH_EXTENSIONS_DIR",
    "FLASHINFER_WORKSPACE_BASE",
)


def _apply(values: Mapping[str, str | None]) -> None:
    for name, value in values.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


@contextmanager
def variables(**values: str | None) -> Iterator[None]:
    """Set environment variables for a block. None removes one."""
    before = {name: os.environ.get(name) for name in values}
    _apply(values)
    try:
        yield
    finally:
        _apply(before)


@contextmanager
def hub_offline() -> Iterator[None]:
    """The hub's client reads the variable once, when it is imported."""
    from huggingface_hub import constants

    before, constants.HF_HUB_OFFLINE = constants.HF_HUB_OFFLINE, True
    try:
        with variables(HF_HUB_OFFLINE="1"):
            yield
    finally:
        constants.HF_HUB_OFFLINE = before


@contextmanager
def apart_from_other_jobs() -> Iterator[None]:
    """Compile caches of the job's own, unless the user has placed them, and free ports.

    Without VLLM_PORT, vLLM lets the kernel choose its ports. With it, all jobs try the same first.
    """
    with TemporaryDirectory(prefix="cotfaith-", ignore_cleanup_errors=True) as folder:
        unset = [name for name in _COMPILE_CACHES if name not in os.environ]
        caches = {name: str(Path(folder, name.lower())) for name in unset}
        with variables(VLLM_PORT=None, **caches, **{JOB_CACHES: folder}):
            yield
