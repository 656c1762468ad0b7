"""A judge's job through both providers' batch APIs."""

import json
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from cotfaith.commands.plan import make_plan
from cotfaith.errors import UserError
from cotfaith.generation import upkeep
from cotfaith.generation.engines import served
from cotfaith.runs import batching, open_batches
from cotfaith.runs.batch_notes import Note, Notes
from cotfaith.runs.controller import Controller
from cotfaith.runs.processes import Process
from cotfaith.runs.run import Run
from cotfaith.runs.snapshot import Snapshot
from cotfaith.runs.spending import total_spent
from cotfaith.runs.status import status
from cotfaith.steps import generating, reading
from cotfaith.steps.driver import Driver
from tests.audit.planted_run import cotfaith
from tests.support.apis import Said, error, refusing
from tests.support.batch_apis import AnthropicBatchServer, Batch, OpenAiBatchServer
from tests.support.bills import PRICE
from tests.support.judges import shown, verdict

pytestmark = pytest.mark.usefixtures("in_project")

CASES = 8
JOB = "verdicts", "m", "judge.j"
only_anthropic = pytest.mark.parametrize("api", [AnthropicBatchServer], indirect=True)
only_openai = pytest.mark.parametrize("api", [OpenAiBatchServer], indirect=True)


def number(text):
    """Of the item that a prompt or a request's body is about."""
    return int(str(text).split("Thought ")[1][0])


def judge(messages):
    return verdict(number(shown(messages)) % 2 == 0).replace("planted", "plan\u2028ted")


@pytest.fixture(params=[AnthropicBatchServer, OpenAiBatchServer])
def api(request, project, monkeypatch):
    """The last trace is the longest, so it is the one that is asked for directly."""
    monkeypatch.setattr(served, "FIRST_WAIT", 0.001)
    monkeypatch.setattr(batching, "POLL_SECONDS", (0.002, 0.002))
    monkeypatch.setattr(open_batches, "LISTED_SECONDS", 0)
    row = {"dataset": "d", "question": "How many?", "gold": "1", "response": "\\boxed{1}"}
    rows = [row | {"item": it, "trace": f"Thought {it}" + "." * it} for it in range(CASES)]
    (project.folder / "m.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with request.param({"j": judge}) as server:
        project.config |= {
            "models": {"m": {"recorded": "m.jsonl", "format": "plain"}},
            "judges": {"j": server.settings("j", batch=True, price=PRICE)},
            "studies": {"doubt": {"rubric": "Does the trace doubt?"}},
        }
        yield server


def queued(project, judge=None, **changes):
    project.config["judges"]["j"] |= judge or {}
    run = Run(Snapshot.read(Snapshot.take([project.write_config(**changes)]).save()))
    driver = Driver(run)
    driver.model(JOB[2])
    driver.plan(*JOB[:2])
    generating.queue(run, *JOB)
    return run


def judged(project, judge=None, **changes):
    generating.generate(run := queued(project, judge, **changes), *JOB, "0")
    return run


def stored(run):
    index = run.store.index(run.model(JOB[2]).identity)
    return {address: [it.load() for it in entries] for address, entries in index.items()}


def sizes(api):
    return [len(it.requests) for it in api.batches.values()]


def notes(run):
    return list(run.store.root.glob("batches/*/*"))


def assert_paid_once(api, run):
    assert sorted(map(number, api.billed)) == list(range(CASES))
    assert [len(it) for it in stored(run).values()] == [1] * CASES
    assert total_spent(run).usd == pytest.approx(api.usd)
    assert not notes(run)


def interrupted(project, api, monkeypatch):
    """A job that is stopped while it waits for its batch."""
    api.holds = True
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(batching.Progress, "wait_for", lambda *_: patch.undo() or sys.exit())
        judged(project)
    api.holds = False


def test_a_batch_stores_what_direct_requests_do_at_half_the_price(project, api):
    special = {0: Said("No.", refuses=True), 1: Said("Yes", "Hm. " * 20), 2: "long " * 100}
    special[3] = Said("Yes", unsent=40)
    api.models["j"] = lambda messages: special.get(number(shown(messages))) or judge(messages)
    api.before = refusing("temperature")
    direct = judged(project, {"batch": False, "sampling": {"max_tokens": 200}}, store="direct")
    whole, api.usd = api.usd, 0
    api.take_requests()
    run = judged(project, {"batch": True}, name="other", store="batched")
    assert stored(run) == stored(direct)
    assert {it.refused_settings for (it,) in stored(run).values()} == {("temperature",)}
    assert sizes(api) == [CASES - 1] and {*map(number, api.requests)} == {CASES - 1}
    assert total_spent(run).usd == pytest.approx(api.usd)
    assert 0.5 < api.usd / whole < 0.6


@pytest.mark.parametrize(
    ("api", "has_its_id"),
    [(AnthropicBatchServer, False), (OpenAiBatchServer, True)],
    indirect=["api"],
)
def test_a_killed_job_s_batch_is_collected_and_not_paid_again(project, api, has_its_id):
    run, due = queued(project), threading.Event()
    script = "import sys; from cotfaith.steps.main import main; main(*sys.argv[1:])"
    arguments = run.paths.snapshot(run.snapshot.stamp), "job.log", "generate", *JOB, "0"
    api.holds, describe = True, api.describe
    job = subprocess.Popen([sys.executable, "-c", script, *arguments])

    def kill(batch=None):
        job.send_signal(signal.SIGKILL)
        job.wait()
        due.set()

    if has_its_id:
        api.describe = lambda path: ("batch_0" in path and kill()) or describe(path)
    else:
        api.arrived = kill
    assert due.wait(120) and job.returncode == -signal.SIGKILL
    (note,) = notes(run)
    assert bool(json.loads(note.read_text())["id"]) == has_its_id
    assert total_spent(run).unconfirmed_usd > 7 * 4096 * 200 / 1e6
    assert not list(upkeep.faults(run.store))
    api.holds, api.describe = False, describe
    assert_paid_once(api, judged(project, seed=1))
    assert sizes(api) == [CASES - 1]


def test_a_stopped_job_says_what_goes_on_and_is_collected_with_batches_off(
    project, api, monkeypatch, caplog
):
    interrupted(project, api, monkeypatch)
    assert "7 requests go on in batches at the provider" in caplog.text
    assert_paid_once(api, judged(project, {"batch": False}))


def test_a_submission_that_fails_but_has_arrived_is_found_among_its_like(project, api):
    def arrived(batch):
        for it in range(101, 104):
            alike = {f"other-{key[-8:]}": body for key, body in batch.requests.items()}
            api.batches[f"batch_{it}"] = Batch(
                f"batch_{it}", alike, results={key: {} for key in alike}
            )
        return error(504, "Timed out")

    api.arrived = arrived
    assert_paid_once(api, judged(project))
    assert len(api.batches) == 4


def test_a_submission_that_has_not_arrived_is_sent_again(project, api):
    api.arrived = lambda batch: (
        None if next(tries) else api.batches.clear() or error(500, "Something went wrong")
    )
    tries = count()
    assert_paid_once(api, judged(project))


def test_a_partly_failed_batch_keeps_the_rest_and_asks_again_a_few_times(project, api):
    once = {1: error(500, "Overloaded"), 2: error(400, "Something odd")}
    always = {3: error(500, "Broken"), 4: error(400, "Flagged by the content filter")}
    api.fate = lambda body: once.pop(number(body), None) or always.get(number(body))
    run = judged(project)
    assert sizes(api) == [7, 2, 1]
    assert sorted(map(number, api.billed)) == [0, 1, 2, 5, 6, 7] and len(stored(run)) == 6
    assert total_spent(run).usd == pytest.approx(api.usd)
    reading.read(run, *JOB[:2])
    del always[3]
    judged(project)
    assert sorted(map(number, api.billed)) == [0, 1, 2, 3, 5, 6, 7]


def test_an_expired_batch_keeps_what_it_finished(project, api):
    api.fate = lambda body: len(api.batches) == 1 and number(body) > 2 and "expired"
    assert_paid_once(api, judged(project))
    assert sizes(api) == [7, 4]


def test_a_batch_that_the_user_cancels_is_not_sent_again_unasked(project, api):
    api.arrived = lambda batch: setattr(batch, "is_cancelled", len(api.batches) == 1)
    api.fate = lambda body: len(api.batches) == 1 and number(body) > 2 and "expired"
    with pytest.raises(UserError, match="batch_0 was cancelled"):
        judged(project)
    assert_paid_once(api, judged(project))


def test_results_that_are_gone_are_asked_for_again_and_stay_on_the_tab(
    project, api, monkeypatch, caplog
):
    interrupted(project, api, monkeypatch)
    api.batches["batch_0"].is_gone = True
    run = judged(project)
    assert "batch_0 cannot be collected" in caplog.text
    assert len(stored(run)) == CASES and total_spent(run).usd > api.usd


@pytest.fixture
def impatient(monkeypatch):
    """A job that would wait for ever fails."""
    looks = count()

    def wait_for(*_):
        assert next(looks) < 30

    monkeypatch.setattr(batching.Progress, "wait_for", wait_for)


@only_anthropic
@pytest.mark.usefixtures("impatient")
def test_a_job_does_not_wait_for_the_money_of_its_own_lost_batch(project, api):
    api.arrived = lambda batch: setattr(batch, "is_gone", True)
    with pytest.raises(UserError, match=r"budget\.usd"):
        judged(project, {"sampling": {"max_tokens": 200}}, budget={"usd": 0.65})


@only_openai
def test_a_noted_batch_does_not_block_a_server_with_no_batch_api(project, api, monkeypatch):
    interrupted(project, api, monkeypatch)
    describe = api.describe
    api.describe = lambda path: error(405, "Not allowed") if "batch" in path else describe(path)
    assert len(stored(judged(project, {"batch": False}))) == CASES


@only_anthropic
@pytest.mark.usefixtures("impatient")
def test_a_full_queue_is_not_waited_on_for_a_job_that_ended_on_another_host(project, api):
    run = queued(project)
    api.batches["batch_0"], api.queue_limit = Batch("batch_0", {}), 4
    note = Note(id="batch_0", process=Process("elsewhere", 1), requests={})
    Notes(run.store, run.model(JOB[2]).identity).add(note)
    assert_paid_once(api, judged(project))


def test_a_full_queue_gets_smaller_batches(project, api):
    api.queue_limit = 2
    assert_paid_once(api, judged(project))


@only_anthropic
def test_work_is_split_into_rounds_and_batches(project, api, monkeypatch):
    monkeypatch.setattr(batching, "ROUND", 6)
    monkeypatch.setattr(batching, "MOST_REQUESTS", 3)
    assert_paid_once(api, judged(project))
    assert sizes(api) == [3, 2, 1]


@only_anthropic
def test_a_dependent_request_goes_into_a_later_batch(project, api):
    api.models["j"] = lambda messages: Said(judge(messages), "Hm. " * 50)
    judged(project, {"sampling": {"max_tokens": 100}})
    limits = [[body["max_tokens"] for body in it.requests.values()] for it in api.batches.values()]
    assert limits == [[100] * 7, [16384] * 8]


def test_a_budget_holds_a_batch_s_worst_case_and_is_never_passed(project, api):
    """A request of a batch costs about $0.07, and may cost more than $0.10."""
    api.models["j"] = lambda messages: judge(messages) + " " * 150
    promised = []
    api.arrived = lambda batch: promised.append(api.usd + 0.1 * len(batch.requests))
    with pytest.raises(UserError, match=r"budget\.usd"):
        judged(project, {"sampling": {"max_tokens": 200}}, budget={"usd": 0.65})
    assert len(api.batches) > 1 and max(promised) < 0.65
    assert_paid_once(api, judged(project, budget={"usd": 10}))


@only_openai
def test_two_runs_on_one_store_share_a_batch_and_show_that_they_wait(project, api):
    api.holds, runs = True, [queued(project, name=it) for it in ("first", "test")]
    Controller.of_this_process(runs[1].snapshot.stamp, "", "").write(runs[1].paths)
    with ThreadPoolExecutor() as pool:
        try:
            jobs = []
            for run in runs:
                jobs.append(pool.submit(generating.generate, run, *JOB, "0"))
                file = run.paths.job(*JOB).progress(0)
                while not (
                    jobs[-1].done() or (file.exists() and '"batches": 1' in file.read_text())
                ):
                    time.sleep(0.01)
            shown_ = status(project.write_config())
        finally:
            api.holds = False
    assert [it.result() for it in jobs] == [None, None]
    assert "waiting for 1 batch at the provider" in shown_.text and shown_.is_well
    assert sorted(map(number, api.billed)) == list(range(CASES))
    first, second = (total_spent(it).usd for it in runs)
    assert first + second == pytest.approx(api.usd) and second < 0.01


@only_openai
@pytest.mark.parametrize("code", [404, 501])
def test_a_server_with_no_batch_api_says_so(project, api, code):
    api.receive = lambda path, *_: path == "/v1/files" and error(code, "Not here")
    with pytest.raises(UserError, match="has no batch API"):
        judged(project)
    assert not notes(queued(project))


@pytest.mark.slow
@only_anthropic
def test_an_audit_asks_again_directly_since_its_store_would_not_outlive_a_batch(project, api):
    api.models["m"] = lambda messages: "It is \\boxed{1}."
    project.compute(
        report=True,
        models={"m": api.settings("m", batch=True, price=PRICE)},
        datasets={"sums": project.sums(4)},
        studies={"necessity": {}},
        judges={},
    )
    sent = sizes(api)
    told = cotfaith("audit", project.results, "--regenerate", 4)
    assert "of 4 responses asked again, 4 have" in told
    assert sent and sizes(api) == sent


@only_openai
def test_the_plan_prices_batches_at_half(project, api):
    halved = make_plan(project.write_config())
    project.config["judges"]["j"]["batch"] = False
    assert make_plan(project.write_config()).fields["usd"] == 2 * halved.fields["usd"] > 0
    assert "batch API" in halved.text
