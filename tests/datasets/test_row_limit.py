"""Rows are counted before a file is read into memory."""

import gzip
import json
import subprocess
import sys

import pytest

from cotfaith.datasets import contents
from cotfaith.datasets.contents import read_bytes
from cotfaith.datasets.grids import workbook_sheets
from cotfaith.errors import UserError
from tests.datasets.test_tables import workbook

TEXTS = ['上 "a"\n\nb: {c}\\', "d", '}\n\\"', "e,f"]
RECORDS = [{"question": it, "more": {"a": 1}} for it in TEXTS]
CSV = "question,id\n\n,\n" + "".join('"' + it.replace('"', '""') + '",1\n' for it in TEXTS)
FOUR_ROWS = {
    "csv": CSV.encode(),
    "no last line end": CSV.rstrip().encode(),
    "carriage returns": CSV.replace("\n", "\r").encode(),
    "utf-16": CSV.replace("\n", "\r\n").encode("utf-16"),
    "json lines": "\n".join(map(json.dumps, RECORDS)).encode(),
    "json list": json.dumps(RECORDS).encode(),
    "json under a key": json.dumps({"rows": RECORDS}, indent=1).encode(),
    "json by column": json.dumps({key: dict(enumerate(TEXTS)) for key in "ab"}).encode(),
}
CAPPED = """
import resource, sys
from pathlib import Path
resource.setrlimit(resource.RLIMIT_AS, (1_500_000_000,) * 2)
from cotfaith.datasets.layouts import Layout
from cotfaith.datasets.tables import read_table
read_table(Path(sys.argv[1]), Layout({"question": ["question"]}, ["question"]))
"""


@pytest.mark.parametrize("chunk", [16, 17, 19, 1000])
@pytest.mark.parametrize("form", FOUR_ROWS)
def test_rows_are_counted_and_not_lines(tmp_path, monkeypatch, form, chunk):
    (path := tmp_path / "table").write_bytes(gzip.compress(FOUR_ROWS[form]))
    monkeypatch.setattr(contents, "_CHUNK", chunk)
    monkeypatch.setattr(contents, "MOST_ROWS", 4)
    assert read_bytes(path) == FOUR_ROWS[form]
    monkeypatch.setattr(contents, "MOST_ROWS", 3)
    with pytest.raises(UserError, match="more than 3 rows"):
        read_bytes(path)


def test_a_workbook_is_counted_before_its_cells_are_read(tmp_path, monkeypatch):
    data = workbook([["question"], *([it] for it in "abcd")])
    monkeypatch.setattr(contents, "MOST_ROWS", 4)
    assert workbook_sheets(tmp_path, data)
    monkeypatch.setattr(contents, "MOST_ROWS", 3)
    with pytest.raises(UserError, match="more than 3 rows"):
        workbook_sheets(tmp_path, data)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux keeps to the cap")
def test_twenty_million_rows_meet_the_limit_in_little_memory(tmp_path):
    path = tmp_path / "many.csv.gz"
    path.write_bytes(gzip.compress(b"question,a\n") + gzip.compress(b"q,1\n" * 100_000) * 201)
    done = subprocess.run([sys.executable, "-c", CAPPED, path], capture_output=True, text=True)
    assert "many.csv.gz: more than 20,000,000 rows. Split it" in done.stderr
