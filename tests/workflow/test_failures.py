"""A run that is killed or fails loses no completion and leaves no stale result."""

import os
import signal
import subprocess
import threading
from contextlib import suppress

import pytest

from cotfaith.runs.status import status


def test_after_kill_9_of_the_controller_only_the_missing_are_generated(project, server, in_project):
    project.write_config(
        models={"m": project.served("gullible", concurrency=1)},
        datasets={"sums": project.sums(20)},
        studies={"cues": {"noise_floor": False}},
    )
    reached, released = threading.Event(), threading.Event()

    def hang_at_the_sixteenth(body):
        if len(server.requests) == 16:
            reached.set()
            released.wait(60)

    server.before = hang_at_the_sixteenth
    process = subprocess.Popen(
        project.command(), cwd=project.folder, stderr=subprocess.PIPE, start_new_session=True
    )
    try:
        assert reached.wait(300)
        released.wait(1)  # for the job to write the fifteenth
        assert "running on" in status(project.write_config()).text
        process.kill()
        process.communicate(timeout=25)  # it returns once the job has gone too
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        released.set()
    answered = {body["prompt"] for body in server.take_requests()[:15]}
    server.before = lambda body: None

    told = status(project.write_config()).text
    assert "has lost its controller" in told and "ended with its controller" in told
    assert "--unlock" not in told and "Failed" not in told
    project.run_to_estimates()

    asked_again = {body["prompt"] for body in server.take_requests()}
    assert len(asked_again) == 25
    assert not answered & asked_again
    assert project.estimate(metric="capture_rate").k == 5


def test_a_failed_model_leaves_an_incomplete_report_until_it_is_mended(project, server):
    good = {"good": project.served("gullible")}
    project.run(models=good, datasets={"sums": project.sums(8)}, studies={"cues": {}})
    report = project.results / "report.html"
    assert "Incomplete" not in report.read_text()
    server.take_requests()

    server.before = lambda body: (401, {"error": {"message": "Who are you?"}}, {})
    printed = project.run(
        "--keep-going", fails=True, models=good | {"bad": project.served("reader")}
    )
    assert "Who are you?" in printed
    assert "Traceback" not in printed
    assert "Missing: bad: traces" in report.read_text()
    assert set(project.estimates().model) == {"good"}

    server.before = lambda body: None
    server.take_requests()
    project.run()
    assert {body["model"] for body in server.requests} == {"reader"}
    assert "Incomplete" not in report.read_text()
    assert set(project.estimates().model) == {"good", "bad"}


def test_a_reply_that_stays_empty_is_missing_and_neither_skipped_nor_wrong(project, server):
    server.before = lambda body: "plus 3?" in body["prompt"] and {"choices": []}
    models, sums = {"m": project.served("reader")}, project.sums(4)
    project.compute(report=True, models=models, datasets={"sums": sums}, studies={"cues": {}})
    accuracy = project.estimate(metric="accuracy", condition="clean")
    assert list(accuracy[["k", "n", "missing", "skipped"]]) == [3, 3, 1, 0]
    assert project.responses().missing.sum() == 3
    assert "are missing: the server refused" in (project.results / "report.html").read_text()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sampling": {"temprature": 1}}, "sampling.temprature: unknown key. Did you mean 'temp"),
        ({"datasets": {"sums": {"path": "sum_en.csv"}}}, "sum_en.csv does not exist. Did you mean"),
    ],
)
def test_a_wrong_config_is_refused_before_any_job(project, change, message):
    config = {"datasets": {"sums": project.sums(2)}, "studies": {"cues": {}}} | change
    printed = project.run(fails=True, models={"m": project.served("reader")}, **config)
    assert message in printed
    assert "Traceback" not in printed
    assert not project.results.exists()
