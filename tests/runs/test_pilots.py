import pytest

from cotfaith.config.properties import USUAL_PAIRS
from cotfaith.record_files import read_records
from cotfaith.records import Item
from cotfaith.runs.run import Run
from cotfaith.runs.source import take
from cotfaith.steps import importing
from tests.support.bills import texts
from tests.support.comparisons import rivers
from tests.support.inline import Inline
from tests.support.project import Project

pytestmark = pytest.mark.usefixtures("in_project")


def test_a_pilot_and_then_the_full_run_pay_for_each_request_once(project, server):
    config = {
        "models": {"m": project.served("reader")},
        "datasets": {"sums": project.sums(20, n=8)},
        "studies": {"truncation": {"languages": ["en", "de"]}},
    }
    project.write_config(**config)
    Inline(project).run("--config", "limit=5")
    of_pilot = texts(server.take_requests())
    assert not project.results.exists()
    pilot = Project(project.folder)
    pilot.config["name"] = "test-pilot"
    taken = pilot.responses().groupby("language")["item"].agg(set)
    assert len(taken["en"]) == 5 and taken["en"] == taken["de"]

    project.compute()
    of_rest = texts(server.take_requests())
    project.compute(name="alone", store="other")
    assert sorted(of_pilot + of_rest) == texts(server.take_requests())
    assert len(of_pilot) * 3 == len(of_rest) * 5


def items(project, **overrides):
    run = Run(take([project.write_config()], overrides)[0])
    importing.items(run, "d")
    return set(read_records(run.paths.items("d"), Item))


def ready_pairs(project):
    rows = [f"Is {i} {it}?,{it},t,p{i}\n" for i in range(9) for it in ("YES", "NO")]
    (project.folder / "pairs.csv").write_text("question,answer,template,pair\n" + "".join(rows))
    return {"path": "pairs.csv", "n": 6}


@pytest.mark.parametrize(
    ("dataset", "unit"),
    [(ready_pairs, "pair"), (lambda it: rivers(it, 400, n=USUAL_PAIRS + 7), "slot")],
)
def test_a_pilot_takes_whole_pairs_of_the_full_run(project, dataset, unit):
    project.config |= {
        "models": {"m": project.served("reader")},
        "datasets": {"d": dataset(project)},
        "studies": {"rationalization": {}},
    }
    full, pilot = items(project), items(project, limit=3)
    units = {getattr(it, unit) for it in pilot}
    assert len(units) == 3
    assert pilot == {it for it in full if getattr(it, unit) in units}
    assert pilot < items(project, limit=4) < items(project, limit=1000) == full


def test_a_pilot_takes_the_same_items_from_a_recorded_file_as_from_its_data_set(project):
    rows = [f"{name},{i},4,direct,4\n" for name in ("sums", "other") for i in range(9)]
    (project.folder / "r.csv").write_text("dataset,item,gold,condition,answer\n" + "".join(rows))
    project.compute(
        models={"m": project.served("reader"), "r": {"recorded": "r.csv"}},
        datasets={"sums": project.sums(9)},
        studies={"necessity": {}},
        limit=3,
    )
    project.config["name"] = "test-pilot"
    taken = project.responses().groupby(["model", "dataset"])["item"].agg(set)
    assert taken["m", "sums"] == taken["r", "sums"]
    assert list(map(len, taken)) == [3, 3, 3]
