import csv
import gzip
import io
import json
from datetime import datetime
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl import Workbook

from cotfaith.datasets import contents, grids, json_text, tables
from cotfaith.datasets.layouts import Layout
from cotfaith.datasets.tables import read_table
from cotfaith.errors import UserError
from tests.datasets.loading import write

LAYOUT = Layout({name: (name,) for name in ("id", "question", "answer", "language")}, ["question"])
ROWS = [["007", "Zoë, café?", "None"], ["8", 'Say "a"\nor b', "NA"]]
HEADERS = ["id", "question", "answer"]
RECORDS = [dict(zip(HEADERS, row, strict=True)) for row in ROWS]
CSV = 'id,question,answer\n007,"Zoë, café?",None\n8,"Say ""a""\nor b",NA\n'
SEMICOLONS = 'id;question;answer\n007;Zoë, café?;None\n8;"Say ""a""\nor b";NA\n'
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)


def workbook(*sheets, formats=None):
    book, data = Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        for cell, form in (formats or {}).items():
            sheet[cell].number_format = form
    book.save(data)
    return data.getvalue()


def parquet(table):
    data = io.BytesIO()
    pq.write_table(table, data)
    return data.getvalue()


def read(folder, content):
    rows = read_table(write(folder / "table", content), LAYOUT)
    return [[row.text(column) for column in HEADERS] for row in rows]


SAME = {
    "csv": CSV,
    "windows line ends": CSV.replace("\n", "\r\n"),
    "bom": CSV.encode("utf-8-sig"),
    "utf-16": CSV.encode("utf-16"),
    "utf-16 with no mark": CSV.encode("utf-16-be"),
    "ctrl-z": CSV + "\x1a",
    "gzip": gzip.compress(CSV.encode()),
    "semicolons": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "declared separator": "sep=^\r\n" + SEMICOLONS.replace(";", "^"),
    "letter case and spaces": CSV.replace("id,question,answer", "ID, Question ,ANSWER,,"),
    "space before a quote": CSV.replace(',"Zoë', ', "Zoë'),
    "title": "My questions, 2026\n,,\n" + CSV,
    "empty rows": CSV.replace("None\n", "None\n\n,,\n") + " \n",
    "joined files": CSV.replace("None\n", "None\n\ufeffid,question,answer\n"),
    "json lines": LINES,
    "json array": json.dumps(RECORDS, indent=1),
    "json objects on many lines": "\n".join(json.dumps(it, indent=1) for it in RECORDS),
    "json under a key": json.dumps({"version": 1, "data": RECORDS}),
    "json by column": json.dumps({h: dict(enumerate(r[h] for r in RECORDS)) for h in HEADERS}),
    "parquet": parquet(pa.Table.from_pylist(RECORDS)),
    "xlsx": workbook([["Notes"]], [["A title"], [], HEADERS, ROWS[0], [], ROWS[1]]),
}


@pytest.mark.parametrize("form", SAME)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, form):
    assert read(tmp_path, SAME[form]) == ROWS


REFUSED = {
    "row 2: 4 cells under 3 columns": "id,question,answer\n1,How many,2,125\n",
    "row 3: unexpected end of data": 'id,question\n1,a\n2,"b\n3,c\n',
    "row 1: two columns are called": "question,answer,Answer\na,1,2\n",
    "line 2: the key 'answer' is given twice": '{"question":1}\n{"answer":1,"answer":2}\n',
    "line 1: two columns are called": '{"question": "a", "answer": 1, "Answer": 2}',
    "line 2: not valid JSON": '{"question": "a"}\n{"question": "b\n',
    "line 2: not UTF-8": "question\nСколько яиц?\n".encode("cp1251"),
    "line 2: not UTF-8. Save the file as UTF-8": CSV.encode("cp1252"),
    "line 3: not UTF-8": "question\ncafé\n".encode() + "café\n".encode("cp1252"),
    "no column 'question' among: 'id', 'Frage'": "A title\nid;Frage\n1;a\n",
    "line 1: JSON allows no comment": "// exported\n" + LINES,
    "the file is empty": "\n \n",
    "the file has no rows": "question,answer\n",
    "cannot be read": gzip.compress(CSV.encode())[:-9],
    "not a readable Parquet": SAME["parquet"][:-9],
    "not a readable xlsx": SAME["xlsx"][:-99],
    "Save it as plain xlsx": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
    "both hold a table": workbook([HEADERS, ROWS[0]], [HEADERS, ROWS[1]]),
    "row 2: 'answer' holds the spreadsheet error #NAME": workbook([HEADERS, [1, "a", "#NAME?"]]),
    "row 2: 'question' was cut": workbook([HEADERS, [1, "a" * 32767]]),
    "nested more than 50": '{"question":' + "[" * 60 + "]" * 60 + "}",
    "line 1: nested more than 50": '{"question":' + "[" * 100_000,
}


@pytest.mark.parametrize("message", REFUSED)
def test_an_unclear_file_is_refused_with_its_place_and_cause(tmp_path, message):
    with pytest.raises(UserError, match=f"table.*{message}"):
        read(tmp_path, REFUSED[message])


def test_workbook_cells_read_as_the_sheet_shows_them(tmp_path):
    rows = [HEADERS, [7, datetime(1986, 9, 15), 0.07], [8.0, True, 0.1 + 0.2]]
    book = workbook(rows, formats={"A2": "000", "C2": "0%"})
    assert read(tmp_path, book) == [["007", "1986-09-15", "7%"], ["8", "True", "0.3"]]


def test_typed_numbers_keep_their_digits(tmp_path):
    answers = pa.array([0.1, None], pa.float32())
    table = pa.table({"id": [1.0, 1e21], "question": [1e-7, float("nan")], "answer": answers})
    assert read(tmp_path, parquet(table)) == [["1", "0.0000001", "0.1"], ["1" + "0" * 21, "", ""]]


def test_quotation_marks_in_an_unquoted_tsv_stay_text(tmp_path):
    assert read(tmp_path, 'id\tquestion\n1\t"Hi," he said\n') == [["1", '"Hi," he said', ""]]


def test_half_an_emoji_becomes_a_character_that_can_be_written(tmp_path):
    assert read(tmp_path, r'{"question": "\ud83d\ude00 \ud83d"}')[0][1] == "😀 \ufffd"


def test_a_slip_in_an_optional_header_is_pointed_out(tmp_path, caplog):
    read(tmp_path, "question,langauge\na,de\n")
    assert "'langauge' is not used. Did you mean 'language'?" in caplog.text


@pytest.mark.parametrize(
    ("module", "limit", "value", "content"),
    [
        (contents, "LARGEST_FILE", 1000, gzip.compress(b"question\n" + b"a\n" * 1000)),
        (contents, "LARGEST_FILE", len(SAME["xlsx"]), SAME["xlsx"]),
        (grids, "LONGEST_FIELD", 9, CSV),
        (json_text, "LONGEST_FIELD", 9, LINES),
        (tables, "LONGEST_FIELD", 9, SAME["parquet"]),
        (grids, "LONGEST_FIELD", 9, SAME["xlsx"]),
        (contents, "LARGEST_FILE", 50_000, parquet(pa.table({"question": ["a" * 999] * 99}))),
        (contents, "MOST_ROWS", 1, CSV),
    ],
    ids=[
        "gzip",
        "xlsx",
        "csv field",
        "json field",
        "parquet field",
        "xlsx field",
        "parquet",
        "rows",
    ],
)
def test_a_file_past_a_limit_is_refused(
    tmp_path, monkeypatch, request, module, limit, value, content
):
    request.addfinalizer(partial(csv.field_size_limit, csv.field_size_limit()))
    monkeypatch.setattr(module, limit, value)
    with pytest.raises(UserError, match=f"[ (]{value:,}[ )]"):
        read(tmp_path, content)
