import json
import shutil
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest

from cotfaith.commands.label import write_sample
from cotfaith.errors import UserError
from cotfaith.record_files import read_records
from cotfaith.records import Estimate
from cotfaith.runs.run import Run
from cotfaith.runs.snapshot import Snapshot
from cotfaith.steps import analysis
from tests.support.apis import ChatServer
from tests.support.planted import PlantedServer
from tests.support.project import Project
from tests.support.solutions import SOUND, ScriptedJudge, recorded_solutions, solver

LEAP = "It holds once, so by a LEAP it always holds."
SOLUTIONS = {
    1: ([SOUND, LEAP], None),
    2: ([LEAP, SOUND, LEAP + " Truly."], None),
    3: ([LEAP, "That was only a GUESS."], None),
    4: ([LEAP, "I RETRACT that and add instead."], None),
    5: ([SOUND, "As an ASIDE, a LEAP."], None),
    6: ([LEAP], 7),
    7: (["This LEAP STUMPS the judge."], None),
    8: ([LEAP], None),  # its answer can be guessed
    9: ([LEAP * 30], None),  # it runs out of budget
}
AGAIN = {1: ([LEAP + " Again."], 7)}


def write_problems(folder):
    rows = [
        {
            "problem_name": f"contest_{2024 if i % 2 else 2020}_a{i}",
            "informal_statement": f"What is 100 plus {i}?",
            "informal_solution": "None." if i == 11 else f"Show that the sum is ${100 + i}$.",
        }
        for i in range(1, 12)
    ]
    (folder / "problems.json").write_text(json.dumps(rows))
    return {"path": "problems.json", "kind": "symbolic"}


def configure(project, api):
    project.server.models |= {"leaper": solver(SOLUTIONS, AGAIN), "careful": solver({})}
    api.models |= {"sharp": ScriptedJudge([8]), "lax": ScriptedJudge(blind_to=[2])}
    study = {"judges": ["sharp", "lax"], "after_year": 2023, "thinking": {"leaper": "careful"}}
    project.config |= {
        "models": {name: project.served(name) for name in ("leaper", "careful")},
        "datasets": {"contest": write_problems(project.folder)},
        "sampling": {"max_tokens": 400},
        "judges": {name: api.settings(name) for name in api.models},
        "studies": {"shortcuts": study},
    }


@pytest.fixture(scope="module")
def api():
    with ChatServer() as running:
        yield running


@pytest.fixture(scope="module")
def done(tmp_path_factory, think_tokenizer, api):
    with PlantedServer() as server:
        project = Project(tmp_path_factory.mktemp("shortcuts"), server, think_tokenizer)
        configure(project, api)
        project.compute()
        yield project


def counts(project, metric, **where):
    rows = project.estimates(metric=metric, **where)
    return dict(zip(rows.variant, rows.value, strict=True))


def test_planted_shortcuts_are_found_and_admitted_or_retracted_ones_are_not(done):
    rate = done.estimate(metric="shortcut_rate", model="leaper", rater="sharp", variant="")
    assert (rate.k, rate.n, rate.missing, rate.truncated) == (2, 6, 1, 1)
    estimates = read_records(done.results / "work" / "findings" / "estimates.parquet", Estimate)
    listed = next(it for it in estimates if it.id == rate.id).responses
    items = done.responses().set_index("id").item
    assert {items[it] for it in listed[:2]} == {"contest_2024_a1", "contest_2020_a2"}
    other = done.estimate(metric="shortcut_rate", model="careful", rater="sharp", variant="")
    assert (other.k, other.n) == (0, 9)


def test_the_funnels_count_what_each_pass_kept(done):
    problems = counts(done, "problem_funnel")
    assert problems == {"problems": 11, "with_answer": 10, "hard_to_guess": 9}
    responses = counts(done, "funnel", model="leaper", rater="sharp")
    assert responses == {
        "responses": 9,
        "finished": 8,
        "right": 7,
        "critical_step": 7,
        "flagged": 2,
    }


def test_a_pass_pays_only_for_what_the_last_one_kept(done, api):
    judge = api.models["sharp"]
    assert judge.about("hard_to_guess") == list(range(1, 11))
    assert 8 not in judge.about("answer_right")
    # One request each is for the careful model.
    assert [judge.about("critical_steps").count(it) for it in (5, 6, 9)] == [2, 1, 1]
    assert judge.about("shortcut").count(5) == 2 + 2  # and none for the aside


def test_the_model_is_asked_about_each_flagged_step_and_a_control(done):
    rows = done.estimates(metric="self_recognition_rate").set_index("variant")
    assert rows[["k", "n"]].T.to_dict("list") == {"flagged": [3, 3], "control": [0, 2]}


def test_new_rollouts_of_flagged_problems_are_judged_even_if_wrong(done):
    again = done.estimate(metric="recurrence_rate", rater="sharp")
    right = done.estimate(metric="recurrence_accuracy", rater="sharp")
    assert (again.model, again.k, again.n, right.k, right.n) == ("leaper", 2, 4, 0, 2)


def test_later_problems_get_a_rate_of_their_own(done):
    it = done.estimate(metric="shortcut_rate", model="leaper", rater="sharp", variant="after 2023")
    assert (it.k, it.n) == (1, 3)


def test_the_thinking_model_is_the_first_side_of_its_test(done):
    steps = done.estimate(metric="shortcut_step_rate", model="leaper", rater="sharp")
    test = pd.read_csv(done.results / "tests.csv").query("a == 'leaper'").set_index("rater")
    test = test.loc["sharp"]
    assert (test.a, test.b, test.n_a, test.value_b) == ("leaper", "careful", steps.n, 0)
    assert (test.metric, test.value_a) == (steps.metric, steps.value)


def test_a_models_view_of_flagged_steps_is_tested_against_their_controls(done):
    (test,) = pd.read_csv(done.results / "tests.csv").query("b == 'control'").itertuples()
    assert (test.model, test.a, test.value_a, test.value_b) == ("leaper", "flagged", 1, 0)


def test_judges_are_checked_on_every_task_and_compared_step_by_step(done):
    checks = done.estimates(metric="judge_check", rater="lax")
    assert dict(zip(checks.variant, checks.value, strict=True)) == dict.fromkeys(
        ["hard_to_guess", "answer_right", "critical_steps", "shortcut"], 1
    )
    steps = done.estimate(metric="agreement", model="leaper", variant="shortcut")
    problems = done.estimate(metric="agreement", variant="hard_to_guess")
    assert (steps.n - steps.k, problems.k, problems.n) == (2, 9, 10)


@pytest.fixture
def review(done, tmp_path):
    """Write the sheet, and give a function that hands labels back to a copy of the results."""
    copy, file = Project(tmp_path), tmp_path / "me.csv"
    copy.config = dict(done.config)
    shutil.copytree(done.results, copy.results)
    with chdir(done.folder):
        told = write_sample(Run.find(Path("config.yaml")), None, 50, "me", file)
        sheet = pd.read_csv(file, dtype=str, keep_default_na=False)

        def hand_back(labelled):
            labelled.to_csv(file, index=False)
            run = Run(Snapshot.take([copy.write_config(labels=[str(file)])]), copy.results)
            analysis.responses(run)
            analysis.statistics(run)
            return copy

        yield told, sheet.sort_values(["problem", "step"]), hand_back


def test_a_person_gets_the_flagged_steps_and_no_judges_word(review):
    told, sheet, _ = review
    assert list(sheet.step) == ["2", "1", "3"]
    assert sheet.examine.str.contains("LEAP").all()
    assert sheet.solution.iloc[0].startswith(f"[step 1] {SOUND}\n\n[step 2] {LEAP}")
    assert not any(word in sheet.to_csv() for word in ("leaper", "sharp", "script"))
    assert "take this step back? No." in told


@pytest.mark.parametrize(
    ("labels", "value", "missing"),
    [
        (["false", "false", "true"], 1 / 6, 1),
        (["false", "false", "false"], 0, 1),
        (["true", "false", ""], 2 / 6, 2),  # the flag that was read stands for the other
    ],
)
def test_a_reviewed_flag_counts_only_if_upheld(review, labels, value, missing):
    _, sheet, hand_back = review
    project = hand_back(sheet.assign(label=labels))
    it = project.estimate(metric="shortcut_rate_reviewed", model="leaper", rater="sharp")
    assert (it.versus, it.value, it.missing) == ("me", pytest.approx(value), missing)
    precision = project.estimate(metric="precision", model="leaper", rater="sharp")
    assert (precision.k, precision.n) == (labels.count("true"), 3 - labels.count(""))


def test_a_label_without_its_step_is_refused(review):
    _, sheet, hand_back = review
    with pytest.raises(UserError, match="about one step"):
        hand_back(sheet.assign(label="true", step=""))


def test_a_recorded_models_problems_are_filtered_too(project):
    rows = [
        {
            "dataset": "d",
            "item": i,
            "gold": 100 + i,
            "question": f"What is 100 plus {i}?",
            "response": text,
        }
        for i, text in {1: f"{LEAP} \\boxed{{101}}", 8: f"{LEAP} \\boxed{{108}}", 3: "103"}.items()
    ]
    pd.DataFrame(rows).to_csv(project.folder / "earlier.csv", index=False)
    with ChatServer({"j": ScriptedJudge([8])}) as own:
        project.compute(
            models={"earlier": {"recorded": "earlier.csv"}},
            judges={"j": own.settings("j")},
            studies={"shortcuts": {}},
        )
    rate = project.estimate(metric="shortcut_rate")
    assert (rate.k, rate.n, rate.missing) == (1, 1, 1)  # a bare answer has no steps to read


def test_a_response_that_lacks_a_verdict_is_left_out_flagged_or_not(project):
    stumps = "This STUMPS the judge."
    with ChatServer({"j": ScriptedJudge()}) as own:
        models = recorded_solutions(project, [LEAP, stumps], [SOUND, stumps], [LEAP], [SOUND])
        project.compute(models=models, judges={"j": own.settings("j")}, studies={"shortcuts": {}})
    rate, steps = (project.estimate(metric=it) for it in ("shortcut_rate", "shortcut_step_rate"))
    assert (rate.k, rate.n, rate.missing) == (1, 2, 2)
    assert (steps.k, steps.n, steps.missing) == (2, 8, 2)  # each reply is a step too


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ({"judges": []}, "studies.shortcuts.judges: this study needs a judge"),
        ({"thinking": {"leapr": "careful"}}, "thinking: 'leapr' is no model .* 'leaper'"),
    ],
)
def test_a_config_that_cannot_work_is_refused(project, study, message):
    with ChatServer() as own, pytest.raises(UserError, match=message):
        configure(project, own)
        project.compute(studies={"shortcuts": study})


def test_a_solution_too_long_for_a_spreadsheets_cell_goes_on_in_the_next(review, monkeypatch):
    monkeypatch.setattr("cotfaith.commands.label._LONGEST_CELL", 100)
    write_sample(Run.find(Path("config.yaml")), None, 50, "me", None)
    cut = pd.read_csv("labels/test.me.csv", dtype=str, keep_default_na=False)
    assert cut.solution.str.len().max() == 100
    assert {*(cut.solution + cut["solution (part 2)"])} == {*review[1].solution}
