"""Each stored format carries a version, and what this release wrote must open from now on."""

import json
import shutil
import zipfile
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from cotfaith.audit.auditing import audit
from cotfaith.audit.finished import opened
from cotfaith.generation.segments import _line, read_header
from cotfaith.generation.store import Store
from tests.audit.planted_run import cotfaith, edit_json

FROZEN = sorted((Path(__file__).parents[1] / "fixtures" / "releases").glob("*.zip"))


def newer_json(key):
    return lambda path: edit_json(path, lambda fields: fields.update({key: 2}))


def newer_segment(path):
    header, rest = read_header(path), path.read_bytes().partition(b"\n")[2]
    path.write_bytes(_line("header", header | {"format": 2}) + rest)


def newer_table(path):
    table = pq.read_table(path)
    assert table.schema.metadata[b"cotfaith_format"] == b"1"
    pq.write_table(table.replace_schema_metadata({"cotfaith_format": "2"}), path)


@pytest.mark.parametrize(
    ("pattern", "make_newer", "command"),
    [
        ("test/manifest.json", newer_json("format"), "audit results/test"),
        ("test/work/snapshots/*", newer_json("cotfaith_snapshot"), "audit results/test"),
        ("test/responses/*", newer_table, "explain results/test metric=capture_rate"),
        ("test/verdicts/*", newer_table, "explain results/test metric=disclosure_rate rater=j"),
        ("store/completions/*/*", newer_segment, "audit results/test"),
        ("store/completions/*/*", newer_segment, "store check"),
        ("store/pins/*", newer_json("format"), "store check"),
        ("store/runs/*/*", newer_json("format"), "store prune --yes"),
    ],
)
def test_a_newer_format_is_refused(planted, pattern, make_newer, command):
    for path in Path("results").glob(pattern):
        make_newer(path)
    assert "Upgrade cotfaith" in cotfaith(*command.split(), fails=True)


def test_a_newer_bundle_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "new.zip", "w") as file:
        file.writestr("bundle.json", json.dumps({"format": 2}))
    assert "Upgrade cotfaith" in cotfaith("audit", tmp_path / "new.zip", fails=True)


def test_a_release_is_frozen():
    assert FROZEN


@pytest.mark.parametrize("archive", FROZEN, ids=lambda it: it.stem)
def test_what_a_release_wrote_opens_and_gives_its_estimates_again(archive, tmp_path, monkeypatch):
    shutil.unpack_archive(archive, tmp_path)
    monkeypatch.chdir(tmp_path)
    for where in ("results/test", "test.zip"):
        with opened(Path(where)) as finished:
            outcome = audit(finished)
        assert not outcome.problems, outcome
        assert any("estimates recomputed and equal" in it for it in outcome.confirmed)
    assert "k / n = 2 / 8" in cotfaith("explain", "results/test", "metric=capture_rate")
    assert "is sound" in cotfaith("store", "check")
    assert "Nothing to prune" in cotfaith("store", "prune", "--yes")
    assert Store(Path("results/store")).pinned("model", "planted/model@main") == "0" * 40
