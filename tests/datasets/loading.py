"""Load files as a run does, without a workflow."""

from functools import cache

from cotfaith.config.datasets import DatasetSettings
from cotfaith.config.languages import load_languages
from cotfaith.config.models import ModelSettings
from cotfaith.datasets.items import build_items, rows_from_files
from cotfaith.datasets.recorded import read_recorded


@cache
def languages():
    return load_languages({})


def load_items(path, codes=("en",), seed=0, **settings):
    settings = DatasetSettings(path=str(path), **settings)
    rows = {code: rows_from_files(settings, code) for code in codes}
    return build_items("mine", settings, rows, languages(), seed)


def load_as_from_hub(path, codes, **settings):
    rows = {code: rows_from_files(DatasetSettings(path=str(path)), code) for code in codes}
    return build_items(
        "theirs", DatasetSettings(hub={"id": "a/b"}, **settings), rows, languages(), 0
    )


def load_recorded(path, **settings):
    return list(read_recorded("m", ModelSettings(recorded=str(path), **settings), languages()))


def write(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
