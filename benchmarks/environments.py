"""An environment for each peer, with the versions of torch and transformers that we run on."""

import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from benchmarks.figures import CACHE, REPOSITORY
from cotfaith.errors import UserError

PEERS = {"lm-eval": "lm-eval[hf]==0.4.13", "Inspect": "inspect-ai==0.3.298"}
_SAME_AS_OURS = ("torch", "transformers", "tokenizers", "accelerate")
_PIP = ("pip", "install", "--compile-bytecode", "--python")


def _install(peer: str, folder: Path, wanted: list[str], *commands: list[str]) -> None:
    """Unless `folder` has what is wanted."""
    stamp = folder / "requirements.txt"
    if stamp.exists() and stamp.read_text().split() == wanted:
        return
    uv = shutil.which("uv") or shutil.which("uv", path=REPOSITORY / ".venv-uv" / "bin")
    if not uv:
        raise UserError(f"building {peer}'s environment needs uv. Run `make setup`")
    print(f"Installing {peer} in {folder}", file=sys.stderr)
    for command in commands:
        if subprocess.run([uv, "--no-config", "--quiet", *command]).returncode:
            raise UserError(f"{peer} could not be installed")
    stamp.write_text("\n".join(wanted))


def peer_python(peer: str) -> Path:
    folder = CACHE / "peers" / peer.lower()
    python = folder / "bin" / "python"
    wanted = [PEERS[peer], *(f"{name}=={version(name)}" for name in _SAME_AS_OURS)]
    make = ["venv", "--clear", "--python", sys.executable, str(folder)]
    _install(peer, folder, wanted, make, [*_PIP, str(python), *wanted])
    return python


def lm_eval_beside(python: Path) -> Path:
    """A folder for the module path of `python`, whose own environment stays as it is.

    It holds only what lm-eval's vLLM class imports and vLLM does not bring.
    """
    folder = CACHE / "peers" / "lm-eval-vllm"
    wanted = [PEERS["lm-eval"], "more-itertools"]
    apart = ["--no-deps", "--target", str(folder)]
    _install("lm-eval", folder, wanted, [*_PIP, str(python), *apart, *wanted])
    return folder
