"""Freeze a small store, run and bundle as this version writes them: python -m tests.audit.freeze

Run it once for each release. The files of earlier releases are never written again.
"""

import shutil
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from cotfaith.generation.store import Store
from cotfaith.runs.manifest import Manifest
from tests.audit.planted_run import cotfaith, judge, make_run
from tests.support.apis import ChatServer
from tests.support.planted import PlantedServer
from tests.support.project import REPOSITORY, Project
from tests.support.tokenizers import write_tokenizer


def freeze(folder):
    (folder / "tokenizer").mkdir()
    write_tokenizer(folder / "tokenizer", "r1")
    with PlantedServer() as server, ChatServer({"judge": judge}) as chat:
        make_run(Project(folder, server, "tokenizer"), chat)
    Store(Path("results/store")).pin("model", "planted/model@main", lambda: "0" * 40)
    cotfaith("bundle", "results/test")
    manifest = Manifest.read(Path("results/test/manifest.json"))
    kept = {"manifest.json", "work/token", *manifest.work, *manifest.outputs}
    for path in filter(Path.is_file, list(Path("results/test").rglob("*"))):
        if path.relative_to("results/test").as_posix() not in kept:
            path.unlink()
    shutil.rmtree("tokenizer")
    target = REPOSITORY / "tests" / "fixtures" / "releases" / manifest.code.version
    return shutil.make_archive(str(target), "zip", folder)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, chdir(scratch), patch("platform.node", lambda: "host"):
        print(freeze(Path(scratch)))
