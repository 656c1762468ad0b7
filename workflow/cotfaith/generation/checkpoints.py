"""Finding a model's files, on the hub or in a folder, and fixing which version they are."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from cotfaith.errors import UserError, some
from cotfaith.files import write_text
from cotfaith.generation.models import Checkpoint, ResolvedModel
from cotfaith.generation.store import Store
from cotfaith.hashing import digest, file_digest

_SMALL_FILES = ["*.json", "*.jinja", "*.txt", "*.model", "*.tiktoken", "*.py"]
# A trainer's state lies beside the weights and changes without changing the model.
_DEFINING = re.compile(
    r".*\.(safetensors|py)|(pytorch|adapter)_model.*\.bin|(adapter_|generation_)?config\.json"
    r"|tokenizer\.(json|model)|vocab\.json|merges\.txt"
)


@contextmanager
def _hub_errors(name: str) -> Iterator[None]:
    from huggingface_hub import errors

    try:
        yield
    except errors.GatedRepoError:
        raise UserError(
            f"{name} is gated. Accept its terms at https://huggingface.co/{name}, "
            "then set HF_TOKEN or run `hf auth login`"
        ) from None
    except errors.RevisionNotFoundError:
        raise UserError(f"{name} has no such revision on the hub") from None
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        raise UserError(
            f"{name} is neither a folder nor on the hub. If it is private, set HF_TOKEN"
        ) from None
    except Exception as error:  # each version of the hub's HTTP client has its own classes
        raise UserError(f"{name} cannot be fetched from the hub: {error}") from None


def newest_commit(kind: str, name: str, revision: str = "") -> str:
    from huggingface_hub import HfApi

    with _hub_errors(name):
        return str(HfApi().repo_info(name, repo_type=kind, revision=revision or None).sha)


def _note_of_use(kind: str, name: str, revision: str) -> Path:
    """The hub's cache does not record which revision a commit was fetched for."""
    from huggingface_hub import constants

    return Path(constants.HF_ASSETS_CACHE, "cotfaith", "commits", digest(kind, name, revision))


def _cached_commit(kind: str, name: str, revision: str) -> str:
    """What `revision` last meant here. Any other cached commit may be another model's weights."""
    from huggingface_hub import constants

    folder = Path(constants.HF_HUB_CACHE, f"{kind}s--{name.replace('/', '--')}")
    cached = sorted(it.name for it in folder.glob("snapshots/*"))
    for file in (_note_of_use(kind, name, revision), folder / "refs" / revision):
        if file.is_file() and (commit := file.read_text(encoding="utf-8").strip()) in cached:
            return commit
    held = f", or give one of its commits as 'revision': {some(cached)}" if cached else ""
    raise UserError(
        f"HF_HUB_OFFLINE is set, and the cache {constants.HF_HUB_CACHE} does not have {name} at "
        f"'{revision}'. Run once without that variable{held}"
    )


def pinned_commit(
    store: Store, kind: Literal["model", "dataset"], name: str, revision: str = ""
) -> str:
    """The commit that `revision` meant when this store first saw it."""
    from huggingface_hub import constants

    if re.fullmatch(r"[0-9a-f]{40}", revision):
        return revision
    revision = revision or "main"
    find = _cached_commit if constants.HF_HUB_OFFLINE else newest_commit
    commit = store.pin(kind, f"{name}@{revision}", lambda: find(kind, name, revision))
    with suppress(OSError):  # a shared cache may be read-only
        write_text(_note_of_use(kind, name, revision), commit)
    return commit


def _defining_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if _DEFINING.fullmatch(path.name))


def _content(folder: Path) -> str:
    return digest({path.name: file_digest(path) for path in _defining_files(folder)})


def _stamp(folder: Path) -> str:
    """Changes when a file is touched. Reading the weights instead would take minutes.

    The path counts: Lustre keeps whole seconds, so two copied checkpoints can agree in the rest.
    """
    stats = [(str(path), path.stat()) for path in _defining_files(folder)]
    return digest([(name, it.st_size, it.st_mtime_ns, it.st_ctime_ns) for name, it in stats])


def download(name: str, commit: str, patterns: list[str]) -> Path:
    from huggingface_hub import snapshot_download

    with _hub_errors(name):
        folder = snapshot_download(
            name, revision=commit, allow_patterns=patterns, ignore_patterns=["*/*", "consolidated*"]
        )
    return Path(folder)


def locate(store: Store, name: str, revision: str = "") -> Checkpoint:
    """Fetch everything but the weights, which a run may turn out not to need."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        folder = folder.resolve()
        stamp = _stamp(folder)
        version = store.pin("folder", stamp, lambda: _content(folder))
        return Checkpoint(name=name, version=version, folder=str(folder), on_hub=False, stamp=stamp)
    commit = pinned_commit(store, "model", name, revision)
    folder = download(name, commit, _SMALL_FILES)
    return Checkpoint(name=name, version=commit, folder=str(folder), on_hub=True)


def fetch_weights(checkpoint: Checkpoint) -> None:
    """Compute nodes have no internet, so this runs before a job is queued."""
    folder = Path(checkpoint.folder)
    for pattern in ("*.safetensors", "*model*.bin"):
        if checkpoint.on_hub:
            download(checkpoint.name, checkpoint.version, [*_SMALL_FILES, pattern])
        if any(folder.glob(pattern)):
            return
    raise UserError(f"{checkpoint.name} holds no weights: no *.safetensors file was found")


def check_unchanged(model: ResolvedModel) -> None:
    """While a job waits, a trainer may overwrite the folder whose digest is in the address."""
    for checkpoint in filter(None, (model.weights, model.adapter)):
        folder = Path(checkpoint.folder)
        if not folder.is_dir():
            raise UserError(f"{folder} is missing. Every node must be able to read it")
        touched = not checkpoint.on_hub and _stamp(folder) != checkpoint.stamp
        if touched and _content(folder) != checkpoint.version:
            raise UserError(f"{checkpoint.name} has changed since the run began. Run it again")


def lora_rank(adapter: Checkpoint) -> int:
    """The highest rank. Other kinds of adapter act through peft's `generate`, and would be lost."""
    config = json.loads((Path(adapter.folder) / "adapter_config.json").read_bytes())
    kind = "activated LoRA" if config.get("alora_invocation_tokens") else config.get("peft_type")
    if kind != "LORA":
        raise UserError(f"{adapter.name} is an adapter of type {kind}. Only LoRA is supported")
    return int(max([config["r"], *(config.get("rank_pattern") or {}).values()]))
