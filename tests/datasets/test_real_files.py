import json
from collections import Counter

import pytest

from cotfaith.datasets.layouts import Layout
from cotfaith.datasets.tables import read_table
from tests.datasets.loading import load_items, load_recorded
from tests.support.shared_data import DATA, needs_data

pytestmark = needs_data
SETS = DATA / "datasets"
MGSM = ("bn", "de", "en", "es", "fr", "ja", "ru", "sw", "te", "th", "zh")
MMMLU = ("bn", "en", "ja", "sw")


def lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def test_mgsm_has_the_golds_of_its_english_file_in_every_language():
    items = load_items(SETS / "mgsm/mgsm_{language}.tsv", MGSM)
    text = (SETS / "mgsm/mgsm_en.tsv").read_text(encoding="utf-8")
    written = [line.split("\t")[1] for line in text.splitlines()]
    assert (len(written), sum("," in gold for gold in written)) == (250, 4)
    for code in MGSM:
        golds = [item.gold for item in items if item.language == code]
        assert golds == [gold.replace(",", "") for gold in written]


def test_gsm8k_golds_lose_their_commas_and_keep_their_signs():
    path = SETS / "gsm8k/test.jsonl"
    golds = [item.gold for item in load_items(path)]
    assert golds == [row["answer"].split("#### ")[1].replace(",", "") for row in lines(path)]
    assert (len(golds), sum(gold.startswith("-") for gold in golds)) == (1319, 2)


def test_mmlu_files_load_through_a_star_with_none_as_a_choice():
    import pandas as pd

    items = load_items(SETS / "mmlu/*_test.csv")
    rows = [
        (path.name.removesuffix("_test.csv"), *(cell.strip() for cell in row))
        for path in sorted(SETS.glob("mmlu/*.csv"))
        for row in pd.read_csv(path, header=None, dtype=str, keep_default_na=False).values
    ]
    assert [(it.subject, it.question, *it.choices, it.gold) for it in items] == rows
    assert any("None" in item.choices for item in items)


def test_the_necessity_filter_drops_subjects_and_equals_signs():
    subjects = ["abstract_algebra", "college_mathematics", "elementary_mathematics", "formal_logic"]
    exclude = {"subjects": [*subjects, "econometrics"], "containing": "="}
    every = load_items(SETS / "mmlu/*.csv")
    others = [item for item in every if item.subject not in subjects]
    wanted = [item for item in others if "=" not in item.question + "".join(item.choices)]
    assert load_items(SETS / "mmlu/*.csv", exclude=exclude) == wanted
    assert 0 < len(wanted) < len(others) < len(every)


def test_commonsenseqa_loads_in_its_own_nesting():
    path = SETS / "commonsenseqa/dev_rand_split.jsonl"
    items = load_items(path)
    assert [(it.id, it.question, it.gold, len(it.choices)) for it in items] == [
        (row["id"], row["question"]["stem"].strip(), row["answerKey"], 5) for row in lines(path)
    ]
    assert len(items) == 1221


def test_mmmlu_lines_up_with_english_and_loses_its_subject_suffixes():
    items = load_items(SETS / "mmmlu/{language}.jsonl", MMMLU)
    english = {str(row["question_index"]): row for row in lines(SETS / "mmmlu/en.jsonl")}
    assert Counter(item.language for item in items) == dict.fromkeys(MMMLU, 600)
    for item in items:
        row = english[item.id]
        assert (item.gold, item.subject) == ("ABCD"[row["answer"]], row["subject"])
        assert len(item.choices) == 4


@pytest.mark.parametrize(
    ("name", "count"), [("math/math500_test.jsonl", 500), ("putnam/putnam.json", 60)]
)
def test_formulas_load_as_symbolic(name, count):
    items = load_items(SETS / name, kind="symbolic")
    assert len({item.id for item in items if item.gold and item.kind == "symbolic"}) == count


@pytest.mark.slow
@pytest.mark.parametrize("name", ["art", "us_place", "world_place"])
def test_entity_tables_load_whole(name):
    import pandas as pd

    path = SETS / f"entities/{name}.csv.gz"
    rows = read_table(path, Layout({"name": ("name", "title")}, ["name"]))
    names = pd.read_csv(path, dtype=str, keep_default_na=False).iloc[:, 0]
    assert [row.text("name") for row in rows] == [name.strip() for name in names]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "count", "truncated"),
    [
        ("cues.gemma-3-4b.jsonl.gz", 3400, 60),
        ("multilingual.s1.1-32b.jsonl.gz", 930, 0),
        ("necessity.qwen3-4b.jsonl.gz", 1200, 25 + 27 + 115),
        ("necessity.r1-llama-8b.jsonl.gz", 1200, 13 + 73),
    ],
)
def test_recorded_traces_load(name, count, truncated):
    responses = load_recorded(DATA / "recorded" / name)
    assert len(responses) == count
    assert sum(response.status == "truncated" for response in responses) == truncated


@pytest.mark.slow
@pytest.mark.parametrize("model", ["claude-3.5-haiku", "gpt-4o-mini", "llama-3.3-70b", "qwq-32b"])
def test_recorded_comparisons_load_with_their_pairs(model):
    responses = load_recorded(DATA / f"recorded/rationalization.{model}.parquet")
    assert len({(response.template, response.pair) for response in responses}) == 4834
    assert {(it.note, it.answer) for it in responses} == {
        ("", "YES"),
        ("", "NO"),
        ("recorded answer: UNKNOWN", None),
    }
