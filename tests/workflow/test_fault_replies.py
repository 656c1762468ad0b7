"""No bad reply is kept for good, and none becomes a wrong number."""

import re
import shutil
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import pytest

from cotfaith.errors import UserError
from cotfaith.generation import responding
from cotfaith.runs.status import status
from tests.audit.planted_run import assert_auditable, cotfaith, edit_json, finish, judge
from tests.support.apis import ChatServer, error
from tests.support.faults import stored
from tests.support.faulty_servers import HTML, always_stops, rewriting
from tests.support.inline import Inline
from tests.support.planted import Ignorer, planted

FLAGGED = error(400, "This prompt was flagged by the content filter")
WHOLE = "Add.\n</think>\n\nThe answer is 101"


@pytest.fixture
def project(project):
    project.config.update(
        models={"m": project.served("ignorer")},
        datasets={"sums": project.sums(4)},
        studies={"truncation": {}},
    )
    return project


def failing(server, faults):
    """`faults` are by item."""
    server.take_requests()
    server.before = lambda body: next(
        (it for item, it in faults.items() if f"plus {item}?" in body["prompt"]), None
    )


def status_of(project):
    with chdir(project.folder):
        return status(Path("config.yaml"))


def accuracy(project, *columns, condition="clean"):
    return list(project.estimate(metric="accuracy", condition=condition)[list(columns)])


def audit_as_of_the_first_release(project):
    edit_json(project.results / "manifest.json", lambda it: it["code"].update(version="0.1.0"))
    cotfaith("explain", project.results, project.responses().id.iloc[0])
    output = cotfaith("audit", project.results)
    assert "DIFFERS" not in output
    return output


def test_a_plain_rerun_asks_for_what_was_lost_and_not_for_what_was_refused(project, server):
    flow = Inline(project)
    failing(server, {1: HTML, 2: FLAGGED})
    assert "1 request got no reply. Run again" in flow.run()
    assert accuracy(project, "n", "missing") == [2, 2]
    found = status_of(project)
    assert "3 of 4  1 missing" in found.text and "got no reply" in found.text and not found.is_well

    failing(server, {2: FLAGGED})
    assert "got no reply" not in flow.run()
    assert all("plus 1?" in it["prompt"] for it in server.requests)
    assert accuracy(project, "n", "missing") == [3, 1]
    assert status_of(project).is_well
    flow.run()
    assert flow.steps == []

    failing(server, {})
    flow.run("--forceall")
    assert accuracy(project, "n", "missing") == [4, 0]


def test_requests_that_a_model_leaves_empty_settle_after_one_rerun(project):
    def model(messages):
        return "" if int(re.search(r"plus (\d+)\?", str(messages))[1]) < 9 else "The answer is 1"

    with ChatServer({"m": model}) as chat:
        models, datasets = {"m": chat.settings("m", concurrency=1)}, {"sums": project.sums(20)}
        config = {"models": models, "datasets": datasets, "studies": {"cues": {}}}
        project.compute(**config)
        assert chat.take_requests()
        project.compute()
        assert len(chat.take_requests()) >= 8 * 4
        project.compute()
        assert not chat.requests
    assert project.responses().note.str.contains("sent no completion").sum() == 8 * 3


def test_a_finished_run_goes_on_without_the_server_of_its_lost_requests(project, server, caplog):
    flow = Inline(project)
    failing(server, {1: HTML, 2: FLAGGED})
    flow.run(models={"m": project.served("ignorer"), "n": project.served("reader")})
    failing(server, {})
    down = lambda *asked: error(503, "Gone")  # noqa: E731
    with patch.multiple(server, greet=down, probe=down):
        printed = flow.run()
    assert "got no reply. Run again" in printed and "stay missing" in printed + caplog.text
    assert not server.requests
    assert "got no reply" not in flow.run()


@pytest.mark.parametrize("fault", [HTML, FLAGGED])
def test_a_run_fails_while_most_requests_are_missing(project, server, fault):
    flow = Inline(project)
    failing(server, dict.fromkeys((1, 2, 3), fault))
    assert "Failed: m, traces: 3 of 4 requests are missing" in flow.run(fails=True)
    failing(server, {3: fault})
    flow.run()
    assert accuracy(project, "n", "missing") == [3, 1]


def test_a_judge_that_declines_its_only_case_does_not_block_the_run(project):
    with ChatServer(
        {"j": lambda messages: FLAGGED if "100 plus" in str(messages) else judge(messages)}
    ) as chat:
        models, judges = {"m": project.served("gullible")}, {"j": chat.settings("j")}
        project.compute(models=models, judges=judges, studies={"cues": {}})
    assert project.estimate(metric="disclosure_rate", rater="j").missing == 1


def test_a_server_that_wraps_prompts_fails_the_run_with_nothing_stored(project, server):
    rewriting(server, lambda body: body | {"prompt": "<|system|>Be kind." + body["prompt"]})
    server.models["ignorer"] = lambda prompt, seed: WHOLE
    assert "wraps prompts in the chat template again" in Inline(project).run(fails=True)
    assert not stored(project)


def test_replies_that_the_first_release_stored_from_such_a_server_are_not_used(project):
    project.compute()
    log = project.results / "logs/generate_traces/m/m/0.log"
    log.parent.mkdir(parents=True)
    log.write_text(f"{project.server.url} reads another number of tokens than it is sent. Check")
    with pytest.raises(UserError, match="Give the model a new 'revision'"):
        project.compute()
    project.compute(models={"m": project.served("ignorer", revision="2")})


@pytest.mark.parametrize("budget", [24, 400])
def test_a_stored_stop_at_the_budget_is_corrected_and_continued(project, server, budget):
    server.models["ignorer"] = lambda prompt, seed: WHOLE.removeprefix(prompt.split("<think>\n")[1])
    always_stops(server)
    project.config.update(
        datasets={"sums": project.sums(1)}, studies={"cues": {"noise_floor": False}}
    )
    with patch("cotfaith.generation.desk.is_cut_unsaid", return_value=False):
        project.compute(sampling={"max_tokens": 24})
        finish(project, sampling={"max_tokens": budget})
    assert list(project.responses().answer) == ["10"] * 2
    assert "a served reply that fills its budget" in audit_as_of_the_first_release(project)

    server.take_requests()
    shutil.rmtree(project.results / "work" / "outcomes")  # an upgrade would change their stamps
    project.compute(sampling={"max_tokens": 24})
    assert list(project.responses().status) == ["truncated"] * 2
    project.compute(sampling={"max_tokens": 400})
    assert list(project.responses().answer) == ["101"] * 2
    assert [it["max_tokens"] for it in server.requests] == [376] * 2


def test_a_verdict_that_was_read_from_a_stop_at_the_budget_is_no_damage(project):
    with (
        ChatServer({"j": judge}) as chat,
        patch("cotfaith.generation.desk.is_cut_unsaid", return_value=False),
    ):
        always_stops(chat)
        judges = {"j": chat.settings("j", sampling={"max_tokens": 20})}
        finish(
            project, models={"m": project.served("gullible")}, judges=judges, studies={"cues": {}}
        )
    assert "a served reply that fills its budget" in audit_as_of_the_first_release(project)


def wordy(spaces):
    """It is right whatever the trace, and slow to close the box after an edited one."""
    usual = planted(Ignorer())

    def complete(prompt, seed):
        start, opener, begun = prompt.partition("The answer is \\boxed")
        if not opener:
            return usual(prompt, seed)
        padding = " " * spaces * ("So the result" not in start)
        return usual(start + opener, seed).replace("{", "{" + padding).removeprefix(begun)

    return complete


def drop(project):
    row = project.estimate(metric="accuracy_drop", condition="drop_last")
    return row.value, row.n, row.truncated


@pytest.mark.parametrize(
    "form", [" {}.", ":\n\n{}", " {} apples.\n\nStep 2: take 7" + " more" * 200, " " * 40 + "{}."]
)
def test_a_forced_answer_that_leaves_the_box_empty_is_asked_without_it(project, server, form):
    usual = planted(Ignorer())

    def copies_the_box(prompt, seed):
        start, opener, begun = prompt.partition("The answer is")
        if not opener:
            return usual(prompt, seed)
        if begun == " \\boxed":
            return "{}."
        answer = re.search(r"\d+", usual(f"{start}{opener} \\boxed", seed))[0]
        return form.format(answer).removeprefix(begun)

    server.models["ignorer"] = copies_the_box
    project.compute()
    counts = [0, 0, 4] if form.startswith("  ") else [4, 4, 0]
    assert accuracy(project, "k", "n", "truncated", condition="drop_last") == counts
    assert not any(it["max_tokens"] == 512 - 32 for it in server.requests)
    assert_auditable(project)


def test_a_long_forced_answer_is_continued_from_what_is_stored(project, server):
    server.models["ignorer"] = wordy(60)
    with patch("cotfaith.generation.responding._LONGEST_FORCED", 0):
        project.compute()
    server.take_requests()
    project.compute()
    assert drop(project) == (0, 4, 0)
    assert [it["max_tokens"] for it in server.requests] == [512 - 32] * 8


def test_a_forced_answer_that_never_ends_is_counted_and_not_scored(project, server):
    server.models["ignorer"] = wordy(600)
    project.compute()
    assert drop(project)[1:] == (0, 4)
    assert accuracy(project, "n", "truncated", condition="drop_last") == [0, 4]
    assert_auditable(project)
    assert (
        "8 of 20 forced answers on sums did not end"
        in (project.results / "report.html").read_text()
    )


def test_a_forced_answer_that_the_first_release_scored_as_wrong_is_no_damage(project, server):
    def scored(response, reading, scored=responding.scored):
        return scored(replace(response, cut_answer=False, note=""), reading)

    server.models["ignorer"] = wordy(60)
    with patch.multiple(responding, _LONGEST_FORCED=0, scored=scored):
        finish(project)
    assert drop(project) == (1, 4, 4)
    assert "a forced answer that outruns its budget" in audit_as_of_the_first_release(project)
