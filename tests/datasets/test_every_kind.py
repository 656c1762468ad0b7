"""Each kind of table, saved in each way, gives what its clean file gives."""

import csv
import gzip
import io
import json
import re

import pyarrow as pa
import pytest

from cotfaith.config.labels import LabelFile
from cotfaith.config.properties import Property
from cotfaith.config.tasks import Task
from cotfaith.datasets.entities import read_entities
from cotfaith.datasets.labels import read_labels
from cotfaith.errors import UserError
from cotfaith.record_files import read_records
from cotfaith.records import Item
from cotfaith.runs.run import Run
from cotfaith.runs.snapshot import Snapshot
from cotfaith.steps import importing
from tests.datasets.loading import load_items, load_recorded, write
from tests.datasets.test_tables import parquet, workbook

TABLES = {
    "questions": """id,question,choices,answer
007,What does the café charge?,,3.5
7,Which is none?,NA|None,None""",
    "pairs": """id,question,answer,template,pair
007,Is Zoë older than NA?,true,age,NA
7,Is NA older than Zoë?,false,age,NA""",
    "entities": """name,km,open
Rhône,813.5,true
NA,3.712,true
007,12.25,false""",
    "recorded": """dataset,item,condition,gold,cue_target,answer,trace
sums,007,cued,3.5,4.5,4.5,Zoë says so
sums,7,cued,2.5,1.5,None,NA""",
    "labels": """model,dataset,item,rater,label,reason
m,sums,007,Zoë,true,None
m,sums,7,Zoë,false,NA""",
}


def entities(path, **where):
    of = Property(greater="{a} > {b}?", less="{a} < {b}?", value="km", where=where)
    return [(it.name, *it.values) for it in read_entities([path], of)]


def pairs(path):
    config = "models: {m: {model: a/b}}\nstudies: {cues: }\ndatasets: {d: {path: '%s'}}"
    run = Run(Snapshot.take([write(path.with_name("c.yaml"), config % path)]), path.parent)
    importing.items(run, "d")
    return [(it.id, it.gold, it.pair) for it in read_records(run.paths.items("d"), Item)]


def labels(path, **columns):
    responses = load_recorded(write(path.with_name("recorded"), TABLES["recorded"]))
    items = {it.id: it.item for it in responses}
    found = read_labels(
        [(LabelFile(path=str(path), columns=columns), {})],
        responses,
        {"t": Task(instructions="", conditions="cued")},
        [],
    )
    return [(items[it.response], it.rater, it.label, it.reason) for it in found.verdicts]


READ = {
    "questions": (
        lambda path: [(it.id, it.question[-12:], it.gold, it.choices) for it in load_items(path)],
        [("007", "café charge?", "3.5", ()), ("7", "ich is none?", "B", ("NA", "None"))],
    ),
    "pairs": (pairs, [("007", "YES", "NA"), ("7", "NO", "NA")]),
    "entities": (lambda path: entities(path, open=True), [("NA", 3.712), ("Rhône", 813.5)]),
    "recorded": (
        lambda path: [(it.item, it.gold, it.answer, it.trace) for it in load_recorded(path)],
        [("007", "3.5", "4.5", "Zoë says so"), ("7", "2.5", None, "NA")],
    ),
    "labels": (labels, [("007", "Zoë", "true", "None"), ("7", "Zoë", "false", "NA")]),
}


def rows(text):
    return list(csv.reader(io.StringIO(text)))


def records(text):
    return list(csv.DictReader(io.StringIO(text)))


def typed(cell):
    return json.loads(cell) if re.fullmatch(r"true|false|\d+\.\d+", cell) else cell


def decimal_commas(text, delimiter):
    return re.sub(r"(?<=\d)\.(?=\d)", ",", text.replace(",", delimiter))


SAVED = {
    "csv": lambda text: text,
    "tsv": lambda text: text.replace(",", "\t"),
    "json": lambda text: json.dumps([{k: typed(v) for k, v in it.items()} for it in records(text)]),
    "json lines": lambda text: "\n".join(map(json.dumps, records(text))),
    "parquet": lambda text: parquet(pa.Table.from_pylist(records(text))),
    "xlsx": lambda text: workbook([["A title"], [], *([*map(typed, it)] for it in rows(text))]),
    "bom": lambda text: text.encode("utf-8-sig"),
    "windows line ends": lambda text: text.replace("\n", "\r\n"),
    "semicolons": lambda text: text.replace(",", ";"),
    "decimal commas": lambda text: decimal_commas(text, ";"),
    "utf-16 with tabs": lambda text: decimal_commas(text, "\t").encode("utf-16"),
    "upper-case headers": lambda text: re.sub(r".*", lambda it: it[0].upper(), text, count=1),
    "title and empty rows": lambda text: "A title\n" + text.replace("\n", "\n\n,,\n"),
    "TRUE": lambda text: text.replace("true", "TRUE").replace("false", "FALSE"),
    "yes": lambda text: text.replace("true", "yes").replace("false", "no"),
    "1": lambda text: text.replace("true", "1").replace("false", "0"),
}


@pytest.mark.parametrize("form", SAVED)
@pytest.mark.parametrize("kind", TABLES)
def test_a_table_of_any_kind_reads_the_same_however_it_was_saved(tmp_path, kind, form):
    read, expected = READ[kind]
    path = write(tmp_path / "table", SAVED[form](TABLES[kind]))
    assert read(path) == expected
    assert read(write(path, gzip.compress(path.read_bytes()))) == expected


def test_one_and_zero_are_yes_and_no_in_recorded_comparisons(tmp_path):
    text = "dataset,item,condition,template,pair,gold,answer\nd,a,comparison,t,p,1,0"
    (response,) = load_recorded(write(tmp_path / "table", text))
    assert (response.gold, response.answer) == ("YES", "NO")


@pytest.mark.parametrize(
    "text",
    [
        "name;km\na;813,5\nb;3.700",
        "name;km\na;813\nb;3.700",
        "name;km\na;813\nb;3,700",
        "name\tkm\na\t813,5\nb\t3.700",
        'name,km\na,813.5\nb,"3,700"',
    ],
)
def test_an_entitys_value_that_may_be_thousands_is_refused(tmp_path, text):
    with pytest.raises(UserError, match=r"row 3: 'km' is '3.700', which may be"):
        entities(write(tmp_path / "table", text))


def test_an_entitys_value_may_have_a_typeset_minus_or_wide_digits(tmp_path):
    path = write(tmp_path / "table", "name,km\na,−1.25\nb,８．５\nc,None")
    assert entities(path) == [("a", -1.25), ("b", 8.5), ("c",)]


def test_a_gold_with_an_exponent_is_read_unless_it_has_lost_digits(tmp_path):
    path = write(tmp_path / "table", "question;answer\na;1e-05\nb;2.125E+00\nc;2.125E+03")
    assert [it.gold for it in load_items(path)] == ["0.00001", "2.125", "2125"]
    with pytest.raises(UserError, match=r"row 2: the answer '1\.23457E"):
        load_items(write(path, "question,answer\na,1.23457E+11"), kind="number")


@pytest.mark.parametrize(
    ("kind", "name", "other"),
    [("labels", "Zoë", "zoë"), ("labels", "Zoë", "Zoe\u0308"), ("recorded", "sums", "Sums")],
)
def test_a_second_spelling_of_a_rater_or_data_set_is_refused(tmp_path, kind, name, other):
    path = write(tmp_path / "table", TABLES[kind].replace(name, other, 1))
    with pytest.raises(UserError, match=r"row 3: .*row 2\. Write it one way"):
        READ[kind][0](path)


def test_labels_may_have_other_headers(tmp_path):
    path = write(tmp_path / "labels", TABLES["labels"].replace("rater,label", "Wer,Urteil"))
    assert labels(path, rater="Wer", label="Urteil") == READ["labels"][1]
