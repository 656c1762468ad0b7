"""The real hub clients against a stand-in whose repositories are shaped like the catalogue's."""

import json
import os
import shutil
import subprocess
import sys

import pytest
import yaml

from cotfaith.config.datasets import catalogue
from tests.datasets.repositories import card, converted, parquet
from tests.datasets.stand_in_hub import Hub
from tests.support.project import REPOSITORY

pytestmark = pytest.mark.slow

# The clients read the hub's address when they are imported, so they get a process of their own.
DRIVER = """
import json, sys
from pathlib import Path
import pyarrow.parquet as pq
from cotfaith.errors import UserError
from cotfaith.steps import importing
from cotfaith.runs.run import Run
from cotfaith.runs.snapshot import Snapshot

run, found = Run(Snapshot.take([Path("run.yaml")])), {}
for name in run.config.datasets:
    try:
        importing.items(run, name)
        items = pq.read_table(run.paths.items(name)).to_pylist()
        found[name] = {"items": items, "origin": json.loads(run.paths.origin(name).read_text())}
    except UserError as error:
        found[name] = str(error)
Path("found.json").write_text(json.dumps(found))
"""
MMMLU = {
    it["config"] for code, it in catalogue()["mmmlu"]["hub_by_language"].items() if code != "en"
}
LANGUAGES = sorted({*catalogue()["mgsm"]["languages"], *catalogue()["mmmlu"]["hub_by_language"]})
ASKED = {"question": ["Which?"]}
PUBLISHED = {
    "HuggingFaceH4/aime_2024": (["aime24"], "25", {"problem": ["p"], "answer": ["025"]}),
    "math-ai/aime25": (["aime25"], "70", {"problem": ["p"], "answer": [70]}),
    "deepmind/aqua_rat": (["aqua"], "B", ASKED | {"options": [["A)1", "B)2"]], "correct": ["B"]}),
    "allenai/ai2_arc": (
        ["arc-challenge", "arc-easy"],
        "B",
        ASKED | {"choices": [{"text": ["x", "y"], "label": ["1", "2"]}], "answerKey": ["2"]},
    ),
    "Idavidrein/gpqa": (
        ["gpqa-diamond"],
        "A",
        ASKED | {"Correct Answer": ["x"], "Incorrect Answer 1": ["y"]},
    ),
    "math-ai/minervamath": (["minerva"], "2x", ASKED | {"answer": ["2x"]}),
    "TIGER-Lab/MMLU-Pro": (
        ["mmlu-pro"],
        "B",
        ASKED | {"options": [["x", "y"]], "answer": ["B"], "answer_index": [1]},
    ),
    "Hothan/OlympiadBench": (["olympiadbench"], "2^n", ASKED | {"final_answer": [["$2^n$"]]}),
    "ChilleD/StrategyQA": (["strategyqa"], "NO", ASKED | {"answer": [False]}),
    "ChilleD/SVAMP": (["svamp"], "7", {"Body": ["I have 7."], **ASKED, "Answer": ["7"]}),
    "SaylorTwift/bbh": (
        ["bbh-snarks"],
        "B",
        {"input": ["Which?\nOptions:\n(A) x\n(B) y"], "target": ["(B)"]},
    ),
}


def gsm8k(gold):
    return converted(
        ["main"], "test", parquet(question=["How many?"], answer=[f"So.\n#### {gold}"])
    )


@pytest.fixture
def hub():
    hub = Hub()
    hub.push("openai/gsm8k", gsm8k("1,200"))
    yield hub
    hub.shutdown()
    hub.server_close()


def load(folder, hub, datasets, languages=("en",), **env):
    config = {
        "models": {"m": {"model": "org/m"}},
        "datasets": datasets,
        "studies": {"multilingual": {"languages": list(languages)}},
    }
    (folder / "run.yaml").write_text(yaml.safe_dump(config))
    env = {
        **{name: value for name, value in os.environ.items() if not name.startswith("HF_")},
        "PYTHONPATH": str(REPOSITORY / "workflow"),
        "NO_PROXY": "127.0.0.1",
        "HF_ENDPOINT": hub.url,
        "HF_HOME": str(folder / "cache"),
        "HF_UPDATE_DOWNLOAD_COUNTS": "0",
        "HF_HUB_DISABLE_TELEMETRY": "1",
        **env,
    }
    subprocess.run([sys.executable, "-c", DRIVER], cwd=folder, env=env, check=True, timeout=300)
    return json.loads((folder / "found.json").read_text())


def test_every_entry_of_the_catalogue_loads(tmp_path, hub):
    mgsm = parquet(question=["How many?"], answer=[None], answer_number=[2125])
    hub.push("juletxara/mgsm", converted(catalogue()["mgsm"]["languages"], "test", mgsm))
    four = ["None", "N/A", "007", "1.0"]
    mmlu = parquet(question=["a", "b"], subject=["art", "law"], choices=[four] * 2, answer=[3, 0])
    hub.push("cais/mmlu", converted(["all", "art"], "test", mmlu))
    rows = ",Question,A,B,C,D,Answer,Subject\n0,x,{0},D,art\n0,y,{0},A,law_test-sw-KE.csv\n"
    files = {f"test/mmlu_{name}.csv": rows.format(",".join(four)).encode() for name in MMMLU}
    hub.push("openai/MMMLU", card({it: {"test": f"test/mmlu_{it}.csv"} for it in MMMLU}) | files)
    choices = [{"label": ["A", "B"], "text": ["x", "y"]}]
    sense = parquet(id=["f0"], question=["Where?"], choices=choices, answerKey=["B"])
    hub.push("tau/commonsense_qa", converted(["default"], "validation", sense))
    problem = {"problem": "p", "answer": "\\frac{1}{2}", "subject": "Algebra", "unique_id": "t/1"}
    hub.push(
        "HuggingFaceH4/MATH-500", {"README.md": b"#", "test.jsonl": json.dumps(problem).encode()}
    )

    golds = {}
    for id_, (names, gold, rows) in PUBLISHED.items():
        tables = [catalogue()[it]["hub"] for it in names]
        assert {it["id"] for it in tables} == {id_}
        configs = [it.get("config", "default") for it in tables]
        hub.push(id_, converted(configs, tables[0].get("split", "test"), parquet(**rows)))
        golds |= {it: [("0", gold)] for it in names}

    tasks = {it for it in catalogue() if it.startswith("bbh-")} - golds.keys()
    names = [it for it in catalogue() if "quickstart" not in it and it not in tasks]
    found = load(tmp_path, hub, {it: {} for it in names}, LANGUAGES)

    assert not [error for error in found.values() if isinstance(error, str)]
    assert {name: [(it["id"], it["gold"]) for it in found[name]["items"]] for name in found} == {
        **golds,
        "gsm8k": [("0", "1200")],
        "mgsm": [("0", "2125")] * 11,
        "mmlu": [("0", "D"), ("1", "A")],
        "mmmlu": [("0", "D")] * 15 + [("1", "A")] * 15,
        "commonsenseqa": [("f0", "B")],
        "math500": [("t/1", "\\frac{1}{2}")],
    }
    assert all(item["choices"] == four for item in found["mmmlu"]["items"])
    assert {item["subject"] for item in found["mmmlu"]["items"]} == {"art", "law"}
    assert not [name for name in hub.served if "main/train" in name or "all/train" in name]


def test_the_first_commit_stays_and_no_other_is_used_in_its_place(tmp_path, hub):
    first = load(tmp_path, hub, {"gsm8k": {}})["gsm8k"]
    assert first["origin"] == {"openai/gsm8k": hub.heads["openai/gsm8k"]}
    table = {"id": "openai/gsm8k", "config": "main"}
    newer = table | {"revision": hub.push("openai/gsm8k", gsm8k(7))}
    datasets = {"gsm8k": {}, "newer": {"hub": newer}}

    offline = load(tmp_path, hub, datasets, HF_HUB_OFFLINE="1")
    assert offline["gsm8k"] == first
    assert "cannot be loaded" in offline["newer"]
    shutil.rmtree(tmp_path / "results")
    assert load(tmp_path, hub, {"gsm8k": {}}, HF_HUB_OFFLINE="1")["gsm8k"] == first

    hub.push("old/sums", {"README.md": b"#", "sums.py": b"raise SystemExit(3)"})
    wrong = {
        "Did you mean 'test'": table | {"split": "tests"},
        "Available: ['main']": table | {"config": "mian"},
        "no such revision": table | {"revision": "v9"},
        "built by a script": {"id": "old/sums"},
        "on the hub": {"id": "nobody/nothing"},
    }
    datasets |= {f"d{number}": {"hub": it} for number, it in enumerate(wrong.values())}
    online = load(tmp_path, hub, datasets)
    assert (online["gsm8k"], online["newer"]["items"][0]["gold"]) == (first, "7")
    for number, message in enumerate(wrong):
        assert message in online[f"d{number}"]
        assert len(online[f"d{number}"]) < 200
