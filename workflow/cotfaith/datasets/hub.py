"""Data sets on the Hugging Face hub.

`datasets` only says which files make up a split. Its own loading would fetch every split, read
the choice `None` in a CSV as missing, and use any cached commit when the hub is out of reach.
"""

import json
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from cotfaith.config.datasets import DatasetSettings, HubTable
from cotfaith.datasets.items import Languages, numbered
from cotfaith.datasets.layouts import Row
from cotfaith.datasets.question_columns import layout_of
from cotfaith.datasets.tables import read_table
from cotfaith.errors import UserError, suggestion
from cotfaith.files import write_text
from cotfaith.hashing import digest


def _ask_for_files(table: HubTable, commit: str) -> list[str]:
    from datasets import load_dataset_builder

    splits = load_dataset_builder(table.id, table.config, revision=commit).config.data_files
    if not splits:
        raise ConnectionError(
            f"commit {commit:.10} is not in the cache, and the hub is not reached"
        )
    if table.split not in splits:
        raise ValueError(f"no split '{table.split}'. {suggestion(table.split, map(str, splits))}")
    parts = [str(address).partition(f"@{commit}/") for address in splits[table.split]]
    if not all(found for _, found, _ in parts):
        raise ValueError("a local folder has this name. Give its files as 'path', or rename it")
    return [unquote(name) for _, _, name in parts]


def _download(table: HubTable, commit: str) -> dict[str, Path]:
    """A commit never changes, so its list of files is kept and later runs need no network."""
    from huggingface_hub import cached_assets_path, hf_hub_download

    note = cached_assets_path("cotfaith") / digest(table.id, table.config, table.split, commit)
    if not note.is_file():
        write_text(note, json.dumps(_ask_for_files(table, commit)))
    return {
        name: Path(hf_hub_download(table.id, name, repo_type="dataset", revision=commit))
        for name in json.loads(note.read_bytes())
    }


def rows_from_hub(
    settings: DatasetSettings, table: HubTable, commit: str, language: str, languages: Languages
) -> list[Row]:
    try:
        files = _download(table, commit)
    except Exception as error:  # each version of the hub's HTTP client has its own classes
        place = "/".join(filter(None, (table.id, table.config)))
        reason = " ".join(str(error).split())
        if "scripts are no longer supported" in reason:
            reason = "it is built by a script, which is never run. Give its files as 'path'"
        raise UserError(f"the data set {place} cannot be loaded: {reason:.300}") from None
    rows = [
        replace(row, place=row.place.replace(str(path), f"{table.id}/{name}"))
        for name, path in files.items()
        for row in read_table(path, layout_of(settings))
    ]
    if own := numbered(rows, language, languages=languages):
        return own
    raise UserError(f"{table.id}: no row has the code '{language}' in column 'language'")
