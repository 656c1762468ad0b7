"""`cotfaith bundle`: one archive with a run, its completions and its data."""

import json
import os
import shutil
from collections import defaultdict
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from markupsafe import escape
from rich.filesize import decimal

from cotfaith.audit import archive
from cotfaith.audit.auditing import check_digests
from cotfaith.audit.finished import Finished
from cotfaith.audit.replay import SealedStore
from cotfaith.config.base import KeyProblem
from cotfaith.config.keys import SHORTEST, VARIABLE, names_a_key
from cotfaith.config.model_checks import check_no_keys
from cotfaith.errors import UserError, some
from cotfaith.files import write_text
from cotfaith.generation.engines.served import HOME_KEYS
from cotfaith.generation.segments import header_line, read_header
from cotfaith.generation.store import Store
from cotfaith.hashing import file_digest
from cotfaith.runs.paths import Paths
from cotfaith.runs.portable import data_files, portable, portable_url, with_paths


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)


def _copy_completions(finished: Finished, sealed: SealedStore, store: Store) -> None:
    """Only those that the run uses: a shared store also holds other people's."""
    for model in {it.key: it.identity for it in finished.manifest.models.values()}.values():
        by_segment = defaultdict(list)
        for entry in (it for entries in sealed.index(model).values() for it in entries):
            by_segment[entry.segment].append(entry)
        store.folder(model).mkdir(parents=True, exist_ok=True)
        for segment, entries in by_segment.items():
            with (
                segment.open("rb") as source,
                (store.folder(model) / segment.name).open("wb") as to,
            ):
                first = source.readline()
                # Under a former address, it has the `engine_args` of that time.
                if model.stored_as:
                    header = read_header(segment)
                    first = header_line(header | {"model": model.model_dump()}) if header else b""
                to.write(first)
                for entry in sorted(entries, key=lambda it: it.offset):
                    source.seek(entry.offset)
                    to.write(source.read(entry.size))


def _make_portable(finished: Finished, paths: Paths) -> None:
    """Rewrite the few files that name folders, and give them their new digests."""
    manifest, moved = finished.manifest.model_copy(deep=True), {}

    def move(path: str) -> str:
        if portable(path) != path:
            moved[path] = moved[str(Path(path).expanduser())] = portable(path)
        return portable(path)

    def hide_path(settings: dict[str, Any] | None) -> None:
        if settings and (url := settings["url"]) != portable_url(url):
            settings["url"] = moved[url] = portable_url(url)

    def save(path: Path, text: str) -> None:
        write_text(path, text)
        name = path.relative_to(paths.root).as_posix()
        (manifest.work if name in manifest.work else manifest.outputs)[name] = file_digest(path)

    snapshot = json.loads(paths.snapshot(manifest.snapshot).read_bytes())
    # A cluster's setup lines hold paths, and may export a key.
    snapshot |= {"config": with_paths(snapshot["config"], move), "cluster": None}
    for config in (snapshot["config"], manifest.config):
        for it in (*config["models"].values(), *config["judges"].values(), config["translator"]):
            hide_path(it)
    save(paths.snapshot(manifest.snapshot), json.dumps(snapshot, indent=1, ensure_ascii=False))
    for name in manifest.models:
        model = json.loads(paths.model(name).read_bytes())
        model["settings"] = with_paths(model["settings"], move)
        hide_path(model["settings"])
        for checkpoint in filter(None, (model["weights"], model["adapter"])):
            checkpoint["name"] = move(checkpoint["name"])
            checkpoint["folder"] = "" if checkpoint["on_hub"] else checkpoint["name"]
        save(paths.model(name), json.dumps(model, indent=1, ensure_ascii=False))
    page = paths.report.read_text(encoding="utf-8")
    for path in sorted(moved, key=len, reverse=True):
        if path.strip("./~"):
            page = page.replace(escape(path), escape(moved[path]))
    save(paths.report, page)
    manifest.write(paths.manifest)


def _keys(finished: Finished) -> dict[str, bytes]:
    """By where each comes from."""
    names, urls = {"HF_TOKEN", *HOME_KEYS.values()}, {}
    for name, settings in finished.run.config.runners.items():
        names |= {settings.api_key_env, *VARIABLE.findall(settings.url)}
        headers = settings.headers_env.items()
        names |= {it for header, it in headers if names_a_key(header) or names_a_key(it)}
        if portable_url(settings.url) != settings.url and not VARIABLE.search(settings.url):
            urls[f"the url of {name}"] = settings.url.rstrip("/")
    keys = {name: os.environ.get(name, "").strip() for name in sorted(names) if name} | urls
    return {name: key.encode() for name, key in keys.items() if len(key) >= SHORTEST}


def _refuse_keys(finished: Finished, folder: Path) -> None:
    """A data file may hold one, as may the config of a run that an earlier release made."""
    config = finished.run.config
    for name, settings in (config.models | config.runners).items():
        try:
            check_no_keys(settings)
        except KeyProblem as error:
            raise UserError(f"{name}: {error.key}: {error}. Then run again") from None
    keys = _keys(finished)
    for path in sorted(filter(Path.is_file, folder.rglob("*"))) if keys else ():
        with path.open("rb") as file:
            for name in (name for line in file for name, key in keys.items() if key in line):
                raise UserError(
                    f"{path.relative_to(folder)} holds the key in {name}. Take it out of the "
                    "config or data, and run again"
                )


def bundle(finished: Finished, output: Path) -> str:
    """Write the archive, and return what to tell the user."""
    manifest, config, target = finished.manifest, finished.run.config, output.absolute()
    if target.exists():
        raise UserError(f"{output} exists. Delete it, or choose another --output")
    if not manifest.complete:
        raise UserError(f"{finished.root} is incomplete. Run the workflow to its end")
    with TemporaryDirectory(prefix="cotfaith-") as scratch, chdir(finished.project):
        folder, sealed, data = Path(scratch), SealedStore(finished), data_files(config)
        if problems := check_digests(finished, sealed).problems:
            listed = some((f"{it.where}: {it.what}" for it in problems), 3)
            raise UserError(f"the run is not as its manifest has it ({listed}). Audit it")
        if absent := sorted(manifest.data.keys() - data.keys()):
            raise UserError(f"a bundle holds the run's data, and this is missing: {some(absent)}")
        paths = Paths(folder / "results" / config.name)
        for name in manifest.outputs | manifest.work:
            _copy(finished.root / name, paths.root / name)
        for name, path in data.items():
            _copy(path, folder / name)
        for plugin in config.plugins:
            file = folder / portable(plugin.path)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes((plugin.text or "").encode())
        _copy_completions(finished, sealed, Store(folder / portable(config.store)))
        _make_portable(finished, paths)
        _refuse_keys(finished, folder)
        archive.pack(folder, config.name, target)
    size = decimal(target.stat().st_size)
    lines = [
        f"Wrote {output} ({size}). To check it anywhere: cotfaith audit {output.name}",
        "It holds every question, gold answer and trace of the run. Check that you may share them.",
    ]
    lines += [
        f"The server knows {name} as {it.identity.model}. That path stays: it is in each address."
        for name, it in manifest.models.items()
        if it.identity.model.startswith("/")
    ]
    if config.plugins:
        lines.append("It holds your plugins. A reviewer's audit runs them only with --run-plugins.")
    if manifest.glotlid:
        lines.append("GlotLID's file is left out. An audit that lacks it says so.")
    return "\n".join(lines)
