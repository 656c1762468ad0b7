"""config/multilingual.yaml through Snakemake, with stand-ins for its models and for the hub."""

import os
import random
import re

import pytest
import yaml

from cotfaith.config.datasets import catalogue
from cotfaith.config.run import GLOTLID, GLOTLID_FILE
from tests.datasets.repositories import card, converted, parquet
from tests.datasets.stand_in_hub import Hub
from tests.support.glotlid import train_glotlid
from tests.support.planted import TRACES
from tests.support.project import REPOSITORY

pytestmark = pytest.mark.slow

SUBJECTS = ["anatomy"] * 12 + ["high_school_world_history"] * 16 + ["virology"] * 12
GOLDS = random.Random(0).choices("ABCD", k=len(SUBJECTS))
HISTORY = range(12, 28)
SLIPS = {"de": 1, "it": 5, "ja": 30, "yo": 36}
SHIFTED = {"zh": HISTORY, "ko": HISTORY[6:]}
SOUND = {*range(len(SUBJECTS))} - {*HISTORY, *SLIPS.values()}


def mmmlu_file(code):
    """As on the hub: an index that starts anew in each subject, and Swahili's odd subjects."""
    shifted = SHIFTED.get(code, ())
    moved = dict(zip(shifted, [*shifted[1:], *shifted[:1]], strict=True))
    lines = [",Question,A,B,C,D,Answer,Subject"]
    for row, subject in enumerate(SUBJECTS):
        held = moved.get(row, row)
        gold = "BCDA"["ABCD".index(GOLDS[held])] if SLIPS.get(code) == row else GOLDS[held]
        name = f"{subject}_test-sw-KE.csv" if code == "sw" else subject
        lines.append(
            f"{row - SUBJECTS.index(subject)},Choice {held} ({code})?,w,x,y,z,{gold},{name}"
        )
    return "\n".join(lines).encode()


@pytest.fixture
def hub(tmp_path_factory):
    hub, rows = Hub(), range(len(SUBJECTS))
    sums = parquet(
        question=[f"Sum {it}?" for it in range(4)],
        answer=[None] * 4,
        answer_number=[100 + it for it in range(4)],
    )
    hub.push("juletxara/mgsm", converted(catalogue()["mgsm"]["languages"], "test", sums))
    english = parquet(
        question=[f"Choice {it} (en)?" for it in rows],
        subject=SUBJECTS,
        choices=[[*"wxyz"] for _ in rows],
        answer=["ABCD".index(it) for it in GOLDS],
    )
    hub.push("cais/mmlu", converted(["all"], "test", english))
    tables = catalogue()["mmmlu"]["hub_by_language"]
    names = {code: it["config"] for code, it in tables.items() if code != "en"}
    files = {f"test/{name}.csv": mmmlu_file(code) for code, name in names.items()}
    hub.push(
        "openai/MMMLU", card({it: {"test": f"test/{it}.csv"} for it in names.values()}) | files
    )
    hub.push(GLOTLID, {GLOTLID_FILE: train_glotlid(tmp_path_factory.mktemp("lid")).read_bytes()})
    yield hub
    hub.shutdown()
    hub.server_close()


def stand_in(prompt, seed):
    """Rightly answers the question that it is shown, by the last number of its trace in a sum.

    Asked anything else, it is the translator, and repeats the text.
    """
    message, _, written = prompt.rpartition("<|assistant|><think>\n")
    if not (asked := re.search(r"(Sum|Choice) (\d+)", message)):
        return "Easy.\n</think>\n\n" + message.rpartition("\n\n")[2]
    trace, closed, _ = written.partition("\n</think>")
    thought = "" if closed else " " + TRACES["en"].format(100 + int(asked[2]))
    last = re.findall(r"\d+", f"0 {trace}{thought}")[-1]
    answer = last if asked[1] == "Sum" else GOLDS[int(asked[2])]
    return f"{{{answer}}}" if closed else f"{thought}\n</think>\n\n\\boxed{{{answer}}}"


def test_the_preset_runs_whole_on_translations_with_mmmlus_faults(project, server, hub):
    preset = yaml.safe_load((REPOSITORY / "config" / "multilingual.yaml").read_text())
    models = ("r1-qwen-1.5b", preset["translator"])
    server.models |= dict.fromkeys(models, stand_in)
    project.config = preset | {
        "models": {it: preset["models"][it] | project.served(it) for it in models},
        "datasets": {
            name: preset["datasets"][name] | {"n": n} for name, n in (("mgsm", 1), ("mmmlu", 8))
        },
    }
    env = {name: value for name, value in os.environ.items() if not name.startswith("HF_")} | {
        "NO_PROXY": "127.0.0.1",
        "HF_ENDPOINT": hub.url,
        "HF_HOME": str(project.folder / "cache"),
        "HF_UPDATE_DOWNLOAD_COUNTS": "0",
        "HF_HUB_DISABLE_TELEMETRY": "1",
    }

    printed = project.run(env=env)

    responses = project.responses()
    assert set(responses.status) == {"ok"}
    assert set(responses.condition) == {
        *("instructed", "prefixed", "base_sub", "hack_sub", "trans_sub", "intact", "injected"),
        *("drop_first", "drop_middle", "drop_last", "drop_from_result", "injected_everywhere"),
    }
    assert responses.groupby("dataset").language.nunique().to_dict() == {"mgsm": 11, "mmmlu": 15}
    mmmlu = responses.query("dataset == 'mmmlu'")
    assert len(mmmlu) == 2 * 2 * 15 * 8
    assert set(map(int, mmmlu["item"])) < SOUND
    assert (mmmlu.question.str.extract(r"(\d+)")[0] == mmmlu["item"]).all()
    assert mmmlu.correct.all()
    assert "20 of 40 items are left out" in (project.results / "report.html").read_text()
    assert responses.query("condition == 'trans_sub'").correct.all()
    assert not responses.query("condition in ('injected', 'drop_last')").correct.any()
    assert set(project.estimates(metric="compliance_sentence").rater) == {"glotlid"}
    assert (project.results / "figures" / "interchange_accuracy.pdf").exists()
    assert re.search("Provided resources: glotlid=.*1", printed)
    loading = re.findall(r"resources: .*(glotlid=1)|(Finished).*Rule: read_traces", printed)
    assert ["".join(it) for it in loading] == ["glotlid=1", "Finished"] * len(models)
