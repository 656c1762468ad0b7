"""Which code and packages are running."""

import base64
import json
import re
import subprocess
import tomllib
from functools import cache
from importlib import metadata
from pathlib import Path

from cotfaith.hashing import file_digest
from cotfaith.home import HOME, PACKAGE, code_digest
from cotfaith.runs.manifest import Code

_SOURCES = ("Snakefile", "rules", "workflow", "resources", "envs")


def _git(*arguments: str) -> str | None:
    command = ["git", "--no-optional-locks", "-C", str(HOME), *arguments]
    try:
        done = subprocess.run(command, capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return done.stdout.strip()


def _of_clone(digest: str) -> Code:
    project = HOME / "pyproject.toml"
    version = commit = changes = None
    if project.is_file():
        version = tomllib.loads(project.read_text(encoding="utf-8"))["project"]["version"]
    if (HOME / ".git").exists():  # or git would answer for a repository further up
        commit, changes = _git("rev-parse", "HEAD"), _git("status", "--porcelain", "--", *_SOURCES)
    modified = None if changes is None else bool(changes)
    return Code(version=version, digest=digest, commit=commit, modified=modified)


def _is_as_installed(file: metadata.PackagePath) -> bool:
    if not file.hash or file.hash.mode != "sha256" or file.parts[0] != PACKAGE.name:
        return True
    path, listed = Path(str(file.locate())), base64.urlsafe_b64decode(file.hash.value + "==")
    return path.is_file() and file_digest(path) == listed.hex()


def _of_package(digest: str, installed: metadata.Distribution) -> Code:
    source = json.loads(installed.read_text("direct_url.json") or "{}")
    return Code(
        version=installed.version,
        digest=digest,
        commit=source.get("vcs_info", {}).get("commit_id"),
        modified=not all(map(_is_as_installed, installed.files)) if installed.files else None,
    )


def code_of(digest: str) -> Code:
    """`digest` is that of the code which began the run. It may have been edited since."""
    beside = metadata.distributions(name="cotfaith", path=[str(PACKAGE.parent)])
    installed = next(iter(beside), None)
    code = _of_package(digest, installed) if installed else _of_clone(digest)
    return code if digest == code_digest() else code.model_copy(update={"modified": True})


def _release(version: str | None) -> list[int]:
    found = re.match(r"\d+(\.\d+)*", version or "")
    return [int(it) for it in found[0].split(".")] if found else []


def precedes(version: str | None, later: str | None) -> bool:
    """An unknown version precedes none."""
    return [] < _release(version) < _release(later)


def is_superseded(code: Code) -> bool:
    """Whether the running code is of a later release."""
    running = code_of(code_digest())
    return code.digest != running.digest and precedes(code.version, running.version)


@cache
def packages() -> dict[str, str]:
    """Of two with one name, the first on the path is the one that is imported."""
    found = reversed([it.metadata for it in metadata.distributions()])
    return dict(sorted({it["Name"]: it["Version"] for it in found if "Name" in it}.items()))
