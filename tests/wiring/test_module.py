"""The workflow as a module of another one, which has rules and handlers of its own."""

import shutil
from types import SimpleNamespace

import pandas as pd
import pytest

from cotfaith.runs.controller import Controller
from cotfaith.runs.snapshot import Snapshot
from cotfaith.wiring.freezing import frozen_for_job
from tests.support.inline import Inline
from tests.wiring.loading import loaded, submitted

HOST = """
import cotfaith

rule mine:
    input: "trained", "results/test/estimates.csv"
    output: "copy.csv"
    shell: "test ! -e broken && cp results/test/estimates.csv {output}"

rule train:
    output: "trained"
    resources: gpu=8
    shell: "touch {output}; echo >> trainings"

module faith:
    snakefile: cotfaith.SNAKEFILE
    config: SETTINGS

use rule * from faith as faith_*
"""
HANDLERS = """
onstart: print("host starts")
onsuccess: print("host succeeds")
onerror: print("host fails")
"""


def write_host(project, n, more=HANDLERS):
    project.config |= {
        "models": {"m": project.served("reader")},
        "datasets": {"sums": {"path": "sums_{language}.csv", "n": n}},
        "studies": {"necessity": {}},
    }
    text = HOST.replace("SETTINGS", repr(project.config)) + more
    (project.folder / "Snakefile").write_text(text)


def items_in_copy(project):
    return set(pd.read_csv(project.folder / "copy.csv").query("metric == 'necessity_gap'").n)


@pytest.fixture
def host(project):
    project.sums(4)
    write_host(project, 2)
    return Inline(project)


def test_the_hosts_rules_are_still_submitted_and_its_first_is_still_the_target(project, host):
    with loaded(project.folder, project.folder / "Snakefile") as workflow:
        heavy = {it for it in submitted(workflow) if not it.startswith("faith_generate_")}
        assert heavy == {"mine", "train", "faith_fit_probes", "faith_compare_sentences"}
        assert workflow.default_target == "mine"


@pytest.mark.parametrize(
    ("handlers", "first"),
    [("", ()), (HANDLERS, ()), ("", ("--no-hooks",))],
    ids=["no handlers", "handlers", "hooks off at first"],
)
def test_a_changed_setting_is_seen_with_no_records_and_the_host_is_not_rerun(
    project, host, handlers, first
):
    write_host(project, 2, handlers)
    host.run_host(*first)
    assert items_in_copy(project) == {2}

    shutil.rmtree(project.folder / ".snakemake")
    write_host(project, 3, handlers)
    printed = host.run_host()
    assert items_in_copy(project) == {3}
    assert (project.folder / "trainings").read_text() == "\n"
    assert "Every step runs again" in printed
    assert ("host starts" in printed and "host succeeds" in printed) == bool(handlers)
    host.run_host()
    assert host.steps == []


def test_a_run_that_stops_early_leaves_no_earlier_estimates_looking_current(project, host):
    host.run_host()
    shutil.rmtree(project.folder / ".snakemake")
    write_host(project, 3)
    host.run_host("--force", "trained")
    assert host.steps == [] and (project.results / "work" / "findings").exists()
    host.run_host("results/test/work/models/m/model.json")
    host.run_host()
    assert items_in_copy(project) == {3}


def test_the_host_never_gets_what_was_salvaged_from_a_failure(project, host):
    again = "use rule report from faith as faith_report with:\n    priority: 1\n"
    write_host(project, 2, HANDLERS + again)
    host.breaks = lambda step: step.startswith("generate")
    printed = host.run_host(fails=True)
    assert host.steps.count("salvage") == 1 and "host fails" in printed
    assert (project.results / "estimates.csv").exists()
    host.breaks = lambda step: False
    host.run_host()
    assert items_in_copy(project) == {2}


def test_a_failure_of_the_hosts_leaves_our_results_and_our_checks_stop_the_host(project, host):
    (project.folder / "broken").touch()
    printed = host.run_host(fails=True)
    assert "host fails" in printed and "salvage" not in host.steps
    assert project.estimate(metric="necessity_gap").n == 2

    shutil.rmtree(project.folder / "results" / "store")
    printed = host.run_host(fails=True)
    assert "If it was moved, set 'store'" in printed and "host starts" not in printed


def test_a_submitted_job_keeps_to_the_config_that_its_controller_froze(project, in_project, host):
    snapshot = Snapshot.take([], project.config)
    Controller(snapshot=snapshot.save().stem).write(snapshot.paths)
    in_a_job = SimpleNamespace(is_controller=False, is_module=True)
    assert frozen_for_job(in_a_job, project.config | {"seed": 1}).stamp == snapshot.stamp
