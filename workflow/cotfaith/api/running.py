"""Running the workflow from Python."""

import json
import signal
import subprocess
from collections import deque
from collections.abc import Mapping
from os import PathLike, fspath
from os.path import relpath
from pathlib import Path
from typing import Any

import pandas as pd

from cotfaith.api.freezing import as_plugin
from cotfaith.api.tables import Tables, load
from cotfaith.commands.run import Options
from cotfaith.config.base import explained
from cotfaith.config.load import frozen_plugins
from cotfaith.config.overrides import merge, named
from cotfaith.config.yaml_file import read_yaml
from cotfaith.errors import UserError
from cotfaith.files import write_once
from cotfaith.hashing import digest
from cotfaith.kit import own_edits, scorers
from cotfaith.runs.source import take
from cotfaith.studies.registry import plugin_studies

# A config's tables are named by their content, so runs can share this folder.
_TABLES = Path("results", ".tables")


def _as_json(value: Any) -> Any:
    """An array becomes a list, and anything else, such as a date, its text."""
    return value.tolist() if hasattr(value, "tolist") else str(value).removesuffix(" 00:00:00")


def _saved(table: pd.DataFrame) -> str:
    """A named index, such as `id`, becomes a column."""
    rows = table.reset_index(drop=not any(table.index.names))
    records = rows.astype(object).where(rows.notna(), None).to_dict("records")
    text = "".join(json.dumps(it, ensure_ascii=False, default=_as_json) + "\n" for it in records)
    path = _TABLES / f"{digest(text, length=16)}.jsonl"
    write_once(path, text)
    return str(path)


def _plain(value: Any) -> Any:
    """As a config file would give it."""
    if isinstance(value, pd.DataFrame):
        return _saved(value)
    if isinstance(value, Mapping):
        return {key: _plain(it) for key, it in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return fspath(value) if isinstance(value, PathLike) else value


def _with_tables(config: Mapping[str, Any]) -> dict[str, Any]:
    given = dict(config)
    if isinstance(datasets := config.get("datasets"), Mapping):
        given["datasets"] = {
            name: {"path": it} if isinstance(it, pd.DataFrame) else it
            for name, it in datasets.items()
        }
    return dict(_plain(given))


def _plugins(given: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Those that it lists, and one for each edit and scorer of this process that it uses."""
    plugins, studies = frozen_plugins(given), given.get("studies")
    wanted = studies.keys() - plugin_studies(plugins) if isinstance(studies, Mapping) else ()
    own = [it for name, it in sorted(own_edits.DEFINED.items()) if name in wanted]
    tables = datasets.values() if isinstance(datasets := given.get("datasets"), Mapping) else ()
    asked = {str(it.get("scorer")) for it in tables if isinstance(it, Mapping)}
    wanted = asked - scorers.plugin_scorers(plugins).keys()
    own += [it for name, it in sorted(scorers.DEFINED.items()) if name in wanted]
    plugins += map(as_plugin, own)
    return [it.model_dump() for it in plugins]


def _follow(command: list[str], environment: Mapping[str, str]) -> None:
    """A notebook shows what Python prints, and not what a child process does."""
    last: deque[str] = deque(maxlen=12)
    pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(
        command, env=environment, text=True, errors="replace", **pipes
    ) as process:
        assert process.stdout
        try:
            for line in process.stdout:
                print(line, end="", flush=True)
                last.append(line)
        except KeyboardInterrupt:
            process.send_signal(signal.SIGINT)  # Snakemake then cancels its jobs
            process.communicate()
            raise
    if process.returncode:
        raise UserError("the run failed:\n" + "".join(last).strip())


def run(config: str | PathLike[str] | Mapping[str, Any], *options: str) -> Tables:
    """Run the workflow in the current folder, and return what `load` does.

    In a dict, a DataFrame may stand for a data set or for any file of rows. The config may use
    edits and scorers that this process has defined. `options` go to Snakemake, such as
    `"--profile", "slurm"`.
    """
    chosen = Options(options)
    with chosen.entered(*([] if isinstance(config, Mapping) else [Path(config)])) as files:
        given: dict[str, Any] = chosen.overrides
        if isinstance(config, Mapping):
            files, given = [], merge(_with_tables(config), *map(read_yaml, files), given)
        with explained(named(files, given)):
            given["plugins"] = _plugins(merge(*map(read_yaml, files), given))
        snapshot, source = take(files, given)
        command, project = chosen.command(snapshot, source), Path.cwd()
    _follow(command, chosen.environment)
    return load(Path(relpath(project), snapshot.paths.root))
