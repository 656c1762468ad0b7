"""What reaches the terminal under `cotfaith run`."""

import subprocess
import sys
from pathlib import Path

import pytest

from cotfaith.runs.processes import SHOWS_PROGRESS
from tests.support.bills import PRICE
from tests.support.inline import Inline

CHATTER = ("Error in rule", "RuleException", "Exiting because", "WorkflowError", "localrule")


@pytest.fixture
def small(project):
    project.config |= {
        "models": {"m": project.served("reader", price=PRICE)},
        "datasets": {"sums": project.sums(1)},
        "studies": {"necessity": {}},
    }
    return project


def failing(project, monkeypatch, *options):
    monkeypatch.setenv(SHOWS_PROGRESS, "1")
    inline = Inline(project)
    inline.breaks = lambda step: step.startswith("items")
    return inline.run("--quiet", "host", *options, fails=True)


def test_snakemakes_account_of_a_failure_stays_in_its_log(small, monkeypatch):
    printed = failing(small, monkeypatch)
    assert not [it for it in CHATTER if it in printed]
    log = printed.partition("Snakemake's own account of items is in ")[2].splitlines()[0]
    assert all(it in Path(log).read_text() for it in CHATTER)


@pytest.mark.parametrize("options", [["--show-failed-logs"], ["--no-hooks"], ["--quiet", "reason"]])
def test_it_is_shown_to_a_user_who_asks_or_has_turned_ours_off(small, monkeypatch, options):
    assert "Error in rule items" in failing(small, monkeypatch, *options)


@pytest.mark.slow
def test_a_stop_at_the_budget_is_one_message(small):
    config = small.write_config(budget={"usd": 0.5})
    command = [Path(sys.executable).with_name("cotfaith"), "run", config]
    done = subprocess.run(command, cwd=small.folder, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    usual = "Assuming unrestricted", "test: "  # Snakemake says one before it reads our Snakefile
    lines = [it for it in done.stderr.splitlines() if it and not it.startswith(usual)]
    assert len(lines) == 1, done.stderr
    assert lines[0].startswith("The run stopped at its budget of $0.50")
