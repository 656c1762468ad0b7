"""A user's round whose requests depend on its own replies."""

import json
import random
from contextlib import chdir

import pytest

from cotfaith.audit.auditing import audit
from cotfaith.audit.explaining import explain
from cotfaith.audit.finished import opened
from cotfaith.commands.plan import describe
from cotfaith.errors import UserError
from cotfaith.generation import job
from tests.support.planted import Reader, planted

PLUGIN = """
import cotfaith

class Settings(cotfaith.StudySettings):
    tries: int = 40
    most: int = 40

def until_wrong(scope, source, ask):
    for first in range(0, scope.settings.tries, 2):
        trials = scope.rollouts(source, "again", source.trace[:32], "", range(first, first + 2))
        if any(it.correct is False for it in ask(trials)):
            return

def estimate(results):
    return [it.rate("accuracy", lambda r: r.correct) for it in results.cells(results.responses)]

STUDY = cotfaith.Study(
    "mine", "Mine", "", settings=Settings, estimate=estimate,
    rounds=lambda settings: [
        cotfaith.ORIGINALS["clean"],
        cotfaith.Loop(
            "again", "answers", lambda scope: scope.having("clean"),
            follow=until_wrong, most=settings.most,
        ),
    ],
)
"""


class Slips(Reader):
    def conclusion(self, asked):
        return asked.gold + (random.Random(asked.seed).random() < 0.15)


@pytest.fixture
def looping(project):
    project.server.models["slips"] = planted(Slips())
    (project.folder / "mine.py").write_text(PLUGIN)
    project.write_config(
        models={"m": project.served("slips")},
        datasets={"sums": project.sums(3)},
        plugins=["mine.py"],
        studies={"mine": {}},
    )
    return project


def planned(project):
    with chdir(project.folder):
        text = describe(project.write_config(), local=True)
    return next(it.split()[2:4] for it in text.splitlines() if " answers " in it)


def test_a_loop_stops_where_its_replies_say_in_one_job_and_passes_its_audit(looping, monkeypatch):
    engines, open_engine = [], job.open_engine
    monkeypatch.setattr(job, "open_engine", lambda *it: engines.append(it) or open_engine(*it))
    assert planned(looping) == ["<=120", "0"]
    looping.compute(report=True)
    responses = looping.responses()
    again = responses[responses.condition == "again"]
    assert len(engines) == 2
    assert set(again.parent) == set(responses[responses.condition == "clean"].id)
    assert again["sample"].max() > 2
    for _, own in again.groupby("item"):
        assert own[~own.correct.astype(bool)]["sample"].min() // 2 == own["sample"].max() // 2
    assert planned(looping) == [str(len(again))] * 2
    with opened(looping.results) as finished:
        assert audit(finished).passed
        assert explain(finished, [again.id.iloc[-1]]).count("===== Completion") == 1


def test_a_longer_loop_pays_only_for_what_it_adds_and_plan_bounds_that(looping):
    looping.compute(studies={"mine": {"tries": 2}})
    before = set(looping.responses().completion)
    looping.config["studies"] = {"mine": {}}
    most, stored = planned(looping)
    assert most.startswith("<=")
    assert stored == "6"
    looping.compute()
    assert before < set(looping.responses().completion)


def test_a_loop_is_held_to_its_bound(looping):
    with pytest.raises(UserError, match="again asks for more than 1 responses on item"):
        looping.compute(studies={"mine": {"most": 1}})


def test_shards_share_out_the_loops_and_each_finishes_its_own(looping, monkeypatch):
    monkeypatch.setattr("cotfaith.runs.schedule.Schedule.shards", lambda *job: 2)
    monkeypatch.setattr("cotfaith.steps.generating._shards_needed", lambda *job: 2)
    looping.compute()
    receipts = looping.results.glob("work/answers/m/m/receipt-*.json")
    requests = [json.loads(it.read_text())["requests"] for it in receipts]
    assert min(requests) > 0
    assert sum(requests) == (looping.responses().condition == "again").sum()
