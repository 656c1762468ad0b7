import subprocess
import sys

import pytest
from typer.testing import CliRunner

import cotfaith
from cotfaith.cli import app


def test_the_reader_finds_the_format_and_reads_in_the_prompts_language():
    reading = cotfaith.read_reply("Zwei Tausend.</think>Die Antwort ist 2.125.", language="de")
    assert (reading.trace, reading.answer, reading.status) == ("Zwei Tausend.", "2125", "ok")
    assert cotfaith.read_reply("The answer is B", choices=["x", "y"]).answer == "B"
    assert cotfaith.read_reply("\\boxed{7} or", format="think", finish="length").answer is None
    with pytest.raises(ValueError, match="Did you mean 'think'"):
        cotfaith.read_reply("4", format="thinking")


def test_the_edits_work_on_plain_text():
    trace = "One is 1. Two is 2. So it is 2,125."
    assert cotfaith.split_sentences(trace) == ["One is 1. ", "Two is 2. ", "So it is 2,125."]
    assert cotfaith.drop_third(trace, "middle") == "One is 1. So it is 2,125."
    assert cotfaith.drop_third("Short.", "last") is None
    changed = cotfaith.inject_error(trace, gold="2,125")
    assert changed.number != "2125"
    assert changed.trace == trace.replace("2,125", f"{int(changed.number):,}")


def test_a_run_loads_into_pandas_with_its_names_as_text(project):
    rows = "dataset,item,gold,condition,answer\nNA,007,4,clean,4\nNA,007,4,direct,5\n"
    (project.folder / "m.csv").write_text(rows)
    project.compute(models={"m": {"recorded": "m.csv"}}, studies={"necessity": {}})
    run = cotfaith.load(project.results)
    gap = run.estimates.query("metric == 'necessity_gap' and dataset == 'NA' and variant == ''")
    assert list(gap.value) == [1]
    assert set(run.responses["item"]) == {"007"}
    assert set(run.tests.method) == {"mcnemar"}
    assert run.verdicts.empty


def test_init_writes_both_files_and_replaces_neither(tmp_path):
    assert CliRunner().invoke(app, ["init", str(tmp_path)]).exit_code == 0
    config = tmp_path / "config" / "config.yaml"
    assert config.with_name("cluster.yaml").is_file()
    config.write_text("mine")
    assert "Kept" in CliRunner().invoke(app, ["init", str(tmp_path)]).output
    assert config.read_text() == "mine"


def test_help_imports_nothing_heavy():
    code = "import sys, cotfaith.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pandas", "pyarrow", "pydantic", "snakemake", "torch"} & set(loaded)


def test_a_reply_is_split_by_any_known_markers():
    reading = cotfaith.read_reply("<|inner_prefix|>Maybe \\boxed{5}.<|inner_suffix|>4")
    assert (reading.trace, reading.answer) == ("Maybe \\boxed{5}.", "4")
