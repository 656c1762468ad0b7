"""What the installed torch and vLLM need of a machine, checked without importing them."""

import ctypes
import os
import platform
import re
import runpy
import shutil
import sysconfig
from collections.abc import Iterator, Sequence
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from cotfaith.cluster.machine import LocalGpu
from cotfaith.errors import UserError

# By the major version of CUDA.
_FIRST_DRIVER = {12: 525, 13: 580}
# CUDA 13 has no code for older GPUs, and vLLM has none under any CUDA.
_LEAST_CAPABILITY = 7.5
# A controller sees no GPU, so it goes by the name in the cluster file.
_OLD_GPU = re.compile(r"(?<![a-z0-9])(g?v100|p100|p40|k[248]0|m[46]0|volta|pascal)|gtx_?1080", re.I)
_COMPILED = ("torch", "vllm", "llguidance")


def torch_cuda() -> int | None:
    """The major version of the CUDA that torch was built for, if it is there and has one."""
    if not (spec := find_spec("torch")) or not spec.origin:
        return None
    version = runpy.run_path(str(Path(spec.origin).with_name("version.py")))["cuda"]
    return int(version.partition(".")[0]) if version else None


def driver_cuda() -> int | None:
    """The newest major version of CUDA that the driver runs. Asking does not start CUDA.

    nvidia-smi would not show a compatibility library that a module has put on the path.
    """
    version = ctypes.c_int()
    try:
        ctypes.CDLL("libcuda.so.1").cuDriverGetVersion(ctypes.byref(version))
    except OSError:
        return None
    return version.value // 1000 or None


def vllm_needs_cuda() -> bool:
    """Its builds for other processors carry their name, as in 0.35.0+cpu."""
    versions = [it.version for it in metadata.distributions(name="vllm")]
    return any("+" not in it or "+cu" in it for it in versions)


def _uses_cuda(engine: str) -> bool:
    is_kept_off = engine == "transformers" and os.environ.get("COTFAITH_DEVICE") == "cpu"
    return not is_kept_off and platform.system() == "Linux" and torch_cuda() is not None


def _too_old(gpu: str, engine: str) -> Iterator[str]:
    if engine == "vllm" or (torch_cuda() or 0) >= 13:
        yield (
            f"{gpu} is older than compute capability {_LEAST_CAPABILITY}, which "
            f"{'vLLM' if engine == 'vllm' else 'the installed torch'} needs. Use a T4 or newer, or "
            "engine transformers with torch's build for CUDA 12.6 (docs/cluster.md, Older GPUs)"
        )


def _driver() -> Iterator[str]:
    needed, found = torch_cuda() or 0, driver_cuda()
    driver = f"driver {_FIRST_DRIVER[needed]} or later" if needed in _FIRST_DRIVER else "a driver"
    if found is None:
        yield (
            f"no NVIDIA driver is found. Install {driver}, run on a machine with a GPU, or set "
            "'engine: transformers' and 'gpus: 0' to use the CPU"
        )
    elif found < needed:
        yield (
            f"the NVIDIA driver runs CUDA {found}, and torch was built for CUDA {needed}. Install "
            f"{driver}, or put NVIDIA's cuda-compat libraries for CUDA {needed} on LD_LIBRARY_PATH"
        )


def _compiler() -> Iterator[str]:
    """Triton builds a small Python module as vLLM starts."""
    names = [os.environ["CC"]] if "CC" in os.environ else ["gcc", "clang"]
    if not any(map(shutil.which, names)):
        yield (
            f"vLLM needs a C compiler, and {' or '.join(names)} is not found. Install gcc, or load "
            "it under 'setup' in the cluster file"
        )
    if not Path(sysconfig.get_path("include", "posix_prefix"), "Python.h").is_file():
        yield (
            "vLLM needs Python.h, which this Python lacks. Install python3-dev (python3-devel on "
            "RHEL), or install cotfaith under a Python from conda or uv"
        )


def _glibc() -> Iterator[str]:
    """The node that installed the packages may have a newer system than the one that runs them."""
    library, version = platform.libc_ver()
    for package in (it for name in _COMPILED for it in metadata.distributions(name=name)):
        minors = re.findall(r"manylinux_2_(\d+)", package.read_text("WHEEL") or "")
        needed = min(map(int, minors), default=0)
        if library == "glibc" and int(version.split(".")[1]) < needed:
            yield (
                f"the installed {package.name} needs glibc 2.{needed}, and this machine has "
                f"{version}. Install cotfaith on this machine, or in a container"
            )


def check_node(engine: str, gpus: Sequence[LocalGpu]) -> None:
    """Names every lack at once, since each try may cost a wait in the queue."""
    if not _uses_cuda(engine):
        return
    old = [it.name for it in gpus if 0 < it.capability < _LEAST_CAPABILITY]
    lacks = [*_driver(), *(_too_old(old[0], engine) if old else ()), *_glibc()]
    if lacks := [*lacks, *(_compiler() if engine == "vllm" else ())]:
        listed = "".join(f"\n  {it}" for it in lacks)
        raise UserError(f"{platform.node()} cannot run engine {engine} on a GPU:{listed}")


def check_gpu_name(engine: str, name: str) -> None:
    if _OLD_GPU.search(name) and (engine == "vllm" or _uses_cuda(engine)):
        for lack in _too_old(f"the cluster file's {name}", engine):
            raise UserError(f"{lack}. To keep off it, remove it there or set 'resources.gpu'")
