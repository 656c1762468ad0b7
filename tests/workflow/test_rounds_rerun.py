"""An edit reruns the rounds of its own study, and no study is left with what it did not read."""

import shutil
from dataclasses import replace

import pytest

from cotfaith.generation.desk import Desk
from tests.support.apis import ChatServer, error
from tests.support.inline import Inline
from tests.support.reruns import JUDGES, assert_same_results, from_nothing, plant


def wave(name, runner="m"):
    return [f"queue {name} m {runner}", f"generate {name} m {runner} 0 1", f"read {name} m"]


@pytest.fixture
def inline(project):
    plant(project.server)
    project.config.update(
        models={"m": project.served("confessor")},
        datasets={"sums": project.sums(2)},
        studies={"cues": {}, "truncation": {}},
    )
    return Inline(project)


def test_an_edit_reruns_only_its_own_rounds_and_the_statistics(project, inline):
    def rerun_by(study, **keys):
        project.config["studies"][study] = project.config["studies"][study] | keys
        inline.run()
        assert inline.steps[-2:] == ["responses", "statistics"]
        return inline.steps[:-2]

    with ChatServer(JUDGES) as judges:
        rubric = {"rubric": "Is there doubt?", "conditions": ["clean", "drop_last"]}
        project.config["studies"] |= {"filler": {"every": 50}, "doubt": rubric}
        inline.run(judges={"j": judges.settings("yes")})
        assert rerun_by("filler", every=100) == ["plan fill m", *wave("answers")]
        judging = wave("verdicts", "judge.j")
        assert rerun_by("doubt", rubric="Is it sure?") == ["plan rate_doubt m", *judging]
        plans = {it for it in rerun_by("cues", noise_floor=False) if it.startswith("plan")}
        assert plans == {"plan cued m", "plan judge_disclosure m", "plan check_judges all"}
        assert not {*inline.steps} & {*wave("answers")}
        assert "plan rate_doubt m" in rerun_by("truncation", source="instructed")
        assert "plan fill m" not in inline.steps
        assert_same_results(project, from_nothing(project))


def test_a_round_that_is_edited_together_with_an_earlier_wave_is_planned_anew(project, inline):
    inline.run(studies={"cues": {}, "filler": {"every": 50}})
    inline.run(studies={"cues": {"noise_floor": False}, "filler": {"every": 100}})
    assert_same_results(project, from_nothing(project))
    shutil.rmtree(project.folder / ".snakemake")
    inline.run()
    assert {"plan fill m", "plan judge_disclosure m", "read verdicts m"} <= {*inline.steps}


def test_a_refused_request_that_is_answered_at_an_edit_reaches_later_rounds(project, inline):
    def refuse(body):
        prompt = body["prompt"]
        if not isinstance(prompt, str):
            prompt = project.server.tokenizer.decode(prompt, skip_special_tokens=False)
        is_clean = "plus 2?" in prompt and "my answer" not in prompt
        return error(400, "The maximum context length is 5 tokens.") if is_clean else None

    project.server.before = refuse
    inline.run()
    assert set(project.responses().query("condition == 'intact'").status) == {"ok", "skipped"}
    project.server.before = lambda body: None
    project.config["studies"]["cues"] = {"noise_floor": False}
    inline.run()
    assert_same_results(project, from_nothing(project))


def test_a_trace_that_changes_unforeseen_stops_the_run_and_is_planned_anew(
    project, inline, monkeypatch
):
    inline.run()
    ask = Desk.ask

    def other_text(desk, request):
        reply = ask(desk, request)
        return replace(reply, text=reply.text.replace("First", "To begin"))

    monkeypatch.setattr(Desk, "ask", other_text)
    project.config["studies"]["cues"] = {"noise_floor": False}
    assert "Run again to plan them anew" in inline.run("--retries", "1", fails=True)
    assert "intact" not in set(project.responses().condition)
    assert "completions in results/store have changed" in inline.run()
    assert project.responses().query("condition == 'intact'").trace.str.contains("To begin").all()
