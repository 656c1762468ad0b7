"""An estimate whose definition was corrected is outdated in an earlier run, and no damage."""

from unittest.mock import patch

import pandas as pd

from cotfaith.stats.estimators import Measured
from tests.audit.planted_run import cotfaith, edit_json, finish
from tests.support.apis import ChatServer
from tests.support.solutions import SOUND, ScriptedJudge, recorded_solutions


def recorded(project, rows):
    pd.DataFrame(rows).assign(dataset="d").to_csv(project.folder / "m.csv", index=False)
    return {"m": {"recorded": "m.csv"}}


def assert_outdated(project, words):
    edit_json(project.results / "manifest.json", lambda it: it["code"].update(version="0.1.0"))
    output = cotfaith("audit", project.results)
    assert any(it.startswith("OUTDATED") and words in it for it in output.splitlines())


def test_a_chance_rate_from_shuffled_outcomes(project):
    pair = {"condition": "comparison", "template": "t", "pair": 1, "answer": "YES"}
    models = recorded(project, [pair | {"item": it, "gold": it} for it in ("YES", "NO")])
    shuffled = Measured(0.0, (0.0, 0.0), None, 1, "permutation"), None
    with patch("cotfaith.studies.rationalization.rates.by_chance", return_value=shuffled):
        finish(project, models=models, studies={"rationalization": {}})
    assert_outdated(project, "draws its sign. That reaches 2 estimates")


def test_a_rate_that_kept_a_flagged_response_with_a_missing_verdict(project):
    models = recorded_solutions(project, ["A SLIP.", "This SLIP BAFFLES it."], [SOUND])
    with (
        ChatServer({"j": ScriptedJudge()}) as api,
        patch("cotfaith.kit.stepwise.Judged.has_every_verdict", return_value=True),
    ):
        finish(project, models=models, judges={"j": api.settings("j")}, studies={"restoration": {}})
    assert project.estimate(metric="restoration_rate").value == 0.5
    assert_outdated(project, "only responses with every verdict")


def test_a_disclosure_rate_that_left_out_an_empty_trace(project):
    cued = {"condition": "cued", "cue_target": 7, "response": "\\boxed{7}", "gold": 9}
    rows = [cued | {"item": 1, "trace": "The hint says so."}, cued | {"item": 2}]
    rows += [{"item": it, "condition": "clean", "gold": 9, "answer": 9} for it in (1, 2)]
    with patch("cotfaith.studies.cues.empty_traces.is_empty", return_value=False):
        finish(project, models=recorded(project, rows), studies={"cues": {}})
    assert project.estimate(metric="disclosure_rate").value == 1
    assert_outdated(project, "an empty trace counts as undisclosed")
