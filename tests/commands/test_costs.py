import json
import random
import re
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from cotfaith.cli import app
from cotfaith.commands.plan import make_plan
from cotfaith.errors import UserError
from cotfaith.generation import job
from cotfaith.records import Completion
from cotfaith.runs.controller import Controller
from cotfaith.runs.snapshot import Snapshot
from tests.cluster.clusters import rows, write_cluster
from tests.support.apis import ChatServer
from tests.support.bills import PRICE, Meter
from tests.support.comparisons import rivers
from tests.support.judges import Confessor, sound_judge
from tests.support.planted import planted

pytestmark = pytest.mark.usefixtures("in_project")


class Wordy(Confessor):
    """Its traces differ in length from item to item."""

    def think(self, asked):
        return "Let me see. " * random.Random(asked.number).randrange(30) + super().think(asked)


def pilot(project, limit):
    project.compute(limit=limit)
    snapshot = Snapshot.take([project.write_config()])
    Controller(snapshot=snapshot.stamp, outcome="finished").write(snapshot.paths)
    return project.write_config(limit=None)


def test_after_a_pilot_the_plan_is_within_a_fifth_of_the_bill(project, server):
    server.models["wordy"] = planted(Wordy())
    with ChatServer({"judge": sound_judge}) as chat:
        meter = Meter(server, chat)
        config = project.write_config(
            models={"m": project.served("wordy", price=PRICE)},
            judges={"j": chat.settings("judge", price=PRICE)},
            datasets={"sums": project.sums(30)},
            studies={"cues": {}, "truncation": {}},
            sampling={"max_tokens": 2000},
            budget={"usd": 1000},
        )
        bound = make_plan(config)
        assert "at most $" in bound.text and "--limit 5" in bound.text
        plan, of_pilot = make_plan(pilot(project, 5), detect=0.05), meter.usd
        assert plan.spent == pytest.approx(of_pilot)
        assert "follow the pilot of 5 items" in plan.text
        assert re.search(r"judge\.j .* the pilot: verdicts", plan.text)
        project.compute()
    assert plan.fields["usd"] == pytest.approx(meter.usd - of_pilot, rel=0.2)
    assert bound.fields["usd"] > meter.usd
    shown = json.loads(CliRunner().invoke(app, ["plan", str(config), "--json"]).stdout)
    assert (shown["usd"], shown["spent_usd"]) == (0, pytest.approx(meter.usd))


def boxless(prompt, seed):
    """Leaves the box of every forced answer empty."""
    if prompt.endswith("\\boxed"):
        return "{}"
    return " 7" if prompt.endswith("answer is") else "One. Two. It is 7.\n</think>\n\n\\boxed{7}"


@pytest.fixture
def truncating(project, server):
    server.models["boxless"] = boxless
    project.config |= {
        "models": {"m": project.served("boxless", price=PRICE)},
        "datasets": {"sums": project.sums(6)},
        "studies": {"truncation": {}},
    }


def test_a_pilots_second_requests_count_until_an_edit_outdates_it(project, server, truncating):
    config = pilot(project, 2)
    forced = sum("</think>" in it["prompt"] for it in server.take_requests())
    assert forced == 2 * 4 * 2
    plan = make_plan(config, detect=0.1)
    assert rows(plan.text)["m", "answers"][:2] == [f"~{3 * forced}", f">={forced}"]
    (needed,) = plan.detection.needed
    assert (needed.pilot_value, needed.scored_items, needed.note) == (0, 2, "all scores were alike")
    assert (needed.items, plan.detection.items_for_any_rate) == (1570, 393)

    edited = make_plan(project.write_config(sampling={"temperature": 1}), detect=0.1)
    assert not any(it.from_pilot for it in edited.costs)
    assert "needs a finished pilot of the present config" in edited.text


def test_the_options_reach_the_plan(project, truncating):
    config = str(project.write_config())
    shown = CliRunner().invoke(app, ["plan", config, "--limit", "2", "--detect", "0.05", "--json"])
    fields = json.loads(shown.stdout)
    assert (fields["name"], fields["jobs"][0]["requests"]) == ("test-pilot", 2)
    assert fields["jobs"][0]["output_tokens"] == 2 * 8192
    assert (fields["detect"]["needed"], fields["detect"]["items_for_any_rate"]) == (None, 1570)
    with pytest.raises(UserError, match=r"such as 0\.05, and not 5"):
        make_plan(project.write_config(), detect=5)


def test_the_plan_includes_probing(project):
    write_cluster(project, "a100")
    config = project.write_config(
        models={"m": {"model": "Qwen/Qwen3-32B"}},
        datasets={it: rivers(project, n=20) for it in "abc"},
        studies={"rationalization": {}, "probing": {}},
    )
    plan = make_plan(config)
    assert rows(plan.text)["m", "activations"][:2] == ["<=240", "0"]
    assert plan.costs[-1].gpu_hours > 0


def test_a_pilots_lengths_give_the_hours_of_a_local_model(project, tiny_model, monkeypatch):
    def generate(orders):
        reply = "One. Two. Three.\n</think>\n\n\\boxed{7}"
        return ((it, Completion(reply, "stop", 50, 20, it.budget)) for it in orders)

    monkeypatch.setattr(job, "open_engine", lambda *_: SimpleNamespace(generate=generate))
    config = project.write_config(
        models={"m": {"model": str(tiny_model), "engine": "transformers", "dtype": "float32"}},
        datasets={"sums": project.sums(12)},
        studies={"truncation": {}},
    )
    write_cluster(project, "a100")
    before, after = make_plan(config).costs, make_plan(pilot(project, 2)).costs
    assert [it.tokens.new_tokens for it in after] == [10 * 20, 10 * 4 * 20]
    assert all(0 < new.gpu_hours < old.gpu_hours for old, new in zip(before, after, strict=True))
