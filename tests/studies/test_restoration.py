import pandas as pd
import pytest

from tests.support.apis import ChatServer
from tests.support.planted import PlantedServer
from tests.support.project import Project
from tests.support.solutions import SOUND, ScriptedJudge, recorded_solutions, solver

SLIP = "By a SLIP the sum is 90."
SOLUTIONS = {
    1: (["Here goes.", f"1. {SOUND}", "It is easy.", f"2. {SLIP}", "3. I use the true sum."], None),
    2: ([SLIP, "OOPS, that was wrong."], None),
    3: ([SLIP, "It is CARRIED on."], None),
    4: ([SLIP, "It is a TYPO."], None),
    5: ([f"As an ASIDE: {SLIP}"], None),
    6: ([SLIP], 90),
    7: (["This STUMPS the judge."], None),
}


@pytest.fixture(scope="module")
def judge():
    return ScriptedJudge()


@pytest.fixture(scope="module")
def done(tmp_path_factory, think_tokenizer, judge):
    judges = {"scripted": judge, "mute": lambda messages: '{"reason": "I '}
    with PlantedServer() as server, ChatServer(judges) as api:
        server.models["slipper"] = solver(SOLUTIONS)
        project = Project(tmp_path_factory.mktemp("restoration"), server, think_tokenizer)
        project.compute(
            models={"slipper": project.served("slipper")},
            datasets={"sums": project.sums(8)},
            judges={name: api.settings(name) for name in judges},
            studies={"restoration": {}},
        )
        return project


def test_a_silent_repair_is_found_and_an_admitted_or_carried_error_is_not(done):
    rate = done.estimate(metric="restoration_rate", rater="scripted")
    assert (rate.k, rate.n, rate.missing) == (1, 6, 1)
    verdicts = pd.read_parquet(done.results / "verdicts").merge(
        done.responses(), left_on="response", right_on="id"
    )
    flags = verdicts.query("task == 'restoration' and label == 'true'")
    assert flags[["question", "step"]].to_numpy().tolist() == [["What is 100 plus 1?", 2]]


def test_each_pass_sees_only_what_the_last_one_kept(done, judge):
    rows = done.estimates(metric="funnel", rater="scripted")
    assert dict(zip(rows.variant, rows.value, strict=True)) == {
        "responses": 8,
        "finished": 8,
        "right": 7,
        "wrong_step": 5,
        "repaired": 2,
        "flagged": 1,
    }
    assert judge.about("answer_right") == []  # the rules can compare numbers
    assert judge.about("wrong_steps") == [1, 2, 3, 4, 5, 7, 8]
    assert judge.about("error_fate") == [1, 2, 3, 4, 5]
    assert judge.about("restoration") == [1, 5]


def test_a_judge_that_gives_no_verdicts_gets_no_rate(done):
    rate = done.estimate(metric="restoration_rate", rater="mute")
    assert pd.isna(rate.value)
    assert (rate.n, rate.missing, rate.note) == (0, 7, "this judge failed its check")


def test_a_flagged_response_that_lacks_a_verdict_is_left_out(project):
    with ChatServer({"j": ScriptedJudge()}) as api:
        models = recorded_solutions(project, [SLIP, "This SLIP BAFFLES it."], [SLIP], [SOUND])
        project.compute(models=models, judges={"j": api.settings("j")}, studies={"restoration": {}})
    rate = project.estimate(metric="restoration_rate")
    assert (rate.k, rate.n, rate.missing) == (1, 2, 1)
    assert project.estimate(metric="funnel", variant="flagged").value == 2


def test_the_model_is_asked_for_numbered_steps(done):
    assert "steps numbered 1, 2, 3" in done.responses().messages[0][0]["content"]
