"""A label that names no trace stays with the one that it first met."""

from pathlib import Path

import pytest

from cotfaith.runs.snapshot import Snapshot
from tests.audit.planted_run import assert_auditable
from tests.support.judges import Confessor
from tests.support.planted import planted

ROWS = "model,dataset,item,rater,label\nm,sums,1,kim,true\n"


class Seeded(Confessor):
    def think(self, asked):
        return f"My seed is {asked.seed}. {super().think(asked)}"


@pytest.fixture
def labelled(project, server, in_project):
    server.models["m"] = planted(Seeded())
    Path("labels.csv").write_text(ROWS)
    project.config |= {
        "models": {"m": project.served("m")},
        "datasets": {"sums": project.sums(2)},
        "studies": {"cues": {"noise_floor": False}},
        "labels": ["labels.csv"],
    }

    def is_used(**changes):
        project.compute(**changes)
        return not project.estimates(rater="kim").empty

    assert is_used()
    return is_used


def test_it_does_not_move_when_the_seed_changes_and_comes_back_with_its_trace(labelled, project):
    assert not labelled(seed=1)
    assert "the trace has changed" in (project.results / "work/gathered.json").read_text()
    assert all(it.endswith("passed.\n") for it in assert_auditable(project))
    assert labelled(seed=0)


def test_it_does_not_move_with_another_name_for_the_run_or_the_file(labelled):
    assert not labelled(name="other", seed=1)
    Path("labels.csv").write_text(ROWS.replace("true", "false"))
    assert not labelled()
    Path("labels.csv").rename("moved.csv")
    assert not labelled(labels=["moved.csv"])
    Path("new.csv").write_text(ROWS + "m,sums,0,kim,true\n")
    assert labelled(labels=["new.csv"])


def test_declaring_a_rater_a_person_reads_the_labels_again(labelled, project):
    stamps = {
        Snapshot.take(
            [project.write_config(labels=[{"path": "labels.csv", "people": it}])]
        ).labels_stamp
        for it in (None, [], ["kim"])
    }
    assert len(stamps) == 3
