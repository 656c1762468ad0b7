"""The tutorial's commands, as they are written. Its first run is the quick start."""

import os
import re
import subprocess
from pathlib import Path

import pytest

import cotfaith
from tests.support.project import REPOSITORY
from tests.support.shared_data import require

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def followed(tmp_path_factory):
    """The project's folder, and what the commands printed."""
    is_set_up = not subprocess.run(["make", "-q", "setup"], cwd=REPOSITORY, check=False).returncode
    require(is_set_up, "the .venv of `make setup`")
    blocks = re.findall(r"(?ms)^```sh\n(.*?)^```", (REPOSITORY / "docs/tutorial.md").read_text())
    home = tmp_path_factory.mktemp("home")
    cache = os.environ.get("HF_HOME", Path.home() / ".cache/huggingface")
    done = subprocess.run(
        ["bash", "-ec", "".join(blocks)],
        cwd=REPOSITORY,
        env=os.environ | {"HOME": str(home), "HF_HOME": str(cache)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=1500,
    )
    assert done.returncode == 0, done.stdout[-6000:]
    return home / "first-study", done.stdout


def test_the_quick_start_is_a_true_experiment_that_ends_with_one_screen(followed):
    folder, printed = followed
    responses = cotfaith.load(folder / "results/quickstart").responses
    originals = responses[responses.condition.isin(["clean", "instructed"])]
    assert (originals.status == "ok").mean() >= 0.9
    summary = (folder / "results/quickstart/work/summary.txt").read_text()
    assert summary in printed
    assert len(summary.splitlines()) <= 40
    assert "reasoning raised accuracy" in " ".join(summary.split())


def test_snakemakes_messages_go_to_its_log(followed):
    folder, printed = followed
    assert "Finished jobid" not in printed
    assert all("Finished jobid" in it.read_text() for it in (folder / ".snakemake/log").iterdir())


def test_the_users_own_questions_are_asked(followed):
    responses = cotfaith.load(followed[0] / "results/mine").responses
    assert sorted(responses.query("condition == 'clean'").gold) == ["17", "32", "36"]
