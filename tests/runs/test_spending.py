import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from typer.testing import CliRunner

from cotfaith.cli import app
from cotfaith.errors import OverBudget, UserError
from cotfaith.generation.engines import billing, open_message_api, served
from cotfaith.generation.orders import Order
from cotfaith.generation.rendering import Prompt
from cotfaith.records import Decoding, Message
from cotfaith.runs.manifest import Manifest
from cotfaith.runs.run import Run
from cotfaith.runs.snapshot import Snapshot
from cotfaith.runs.spending import paying, total_spent
from cotfaith.steps import analysis
from cotfaith.steps.driver import Driver
from cotfaith.wiring.submitting import why_hopeless
from tests.support.apis import AnthropicServer, ChatServer, Said, TranslateServer, error
from tests.support.bills import PRICE, Meter, texts
from tests.support.inline import Inline

pytestmark = pytest.mark.usefixtures("in_project")

NAMES = ("reader", "ignorer", "gullible")


def paid(project, usd, names=NAMES, items=12):
    """A reply costs about $0.12, and may cost $0.51."""
    return {
        "models": {it: project.served(it, price=PRICE, concurrency=4) for it in names},
        "datasets": {"sums": project.sums(items)},
        "sampling": {"max_tokens": 1000},
        "studies": {"truncation": {}},
        "budget": {"usd": usd},
    }


def current(project, **changes):
    return Run(Snapshot.take([project.write_config(**changes)]))


def test_jobs_at_once_never_pass_the_budget_and_go_on_when_it_is_raised(project, server):
    meter, failures = Meter(server), []
    server.before = lambda body: time.sleep(0.02)
    project.config |= paid(project, 0)
    for usd in (0, 1, 1, 2.5, 100):
        driver = Driver(run := current(project, budget={"usd": usd}))
        for name in NAMES:
            driver.plan("traces", name)
            driver.model(name)
        with ThreadPoolExecutor() as pool:
            jobs = [pool.submit(driver.generate, "traces", it, it) for it in NAMES]
        failures = [str(it.exception()) for it in jobs if it.exception()]
        assert meter.usd <= usd
        assert total_spent(run).usd == pytest.approx(meter.usd)
        if usd < 100:
            assert meter.usd > usd - 0.75, (
                "it stops only when a worst case and its check do not fit"
            )
            assert failures and all("could pass budget.usd" in it for it in failures)
    assert not failures
    asked = texts(server.take_requests())
    assert len(asked) == len(set(asked)) == 3 * 12


def test_a_run_stops_with_one_message_and_a_higher_budget_reruns_nothing_else(project, server):
    meter, inline = Meter(server), Inline(project)
    printed = inline.run("--keep-going", fails=True, **paid(project, 1.3, NAMES[:2], items=4))
    assert printed.count("The run stopped at its budget of $1.30") == 1
    assert "Failed:" not in printed and "The run failed" not in printed
    assert inline.steps[-1] == "salvage"
    run = current(project)
    stopped = [it for it in run.schedule.jobs() if not run.paths.job(*it).receipt(0).exists()]
    assert "the budget is reached" in {why_hopeless(run, it, 0, 1) for it in stopped}
    shown = CliRunner().invoke(app, ["status", "config.yaml", "--json"])
    fields = json.loads(shown.stdout)
    assert (shown.exit_code, fields["state"], fields["budget_usd"]) == (1, "failed", 1.3)
    assert fields["spent_usd"] == pytest.approx(meter.usd)
    assert "stopped at the budget" in {it["state"] for it in fields["jobs"]}

    done = {it for it in inline.steps if it.startswith(("items", "model", "plan", "queue"))}
    for settings in project.config["models"].values():
        settings["price"] = {"input": 1, "output": 1}
    inline.run(budget={"usd": 10})
    assert not done & set(inline.steps)
    asked = texts(server.take_requests())
    assert len(asked) == len(set(asked))


def test_the_pilot_counts_and_the_manifest_of_a_stopped_run_says_what_was_spent(project, server):
    meter = Meter(server)
    project.compute(limit=2, **paid(project, 1.2, NAMES[:1]))
    of_pilot = meter.usd
    with pytest.raises(UserError, match=r"budget\.usd"):
        project.compute(limit=None)
    assert of_pilot < meter.usd <= 1.2
    (run := current(project)).snapshot.save()
    analysis.salvage(run)
    manifest = Manifest.read(run.paths.manifest)
    assert not manifest.complete
    assert manifest.spent["test-pilot"]["reader"].usd == pytest.approx(of_pilot)
    assert manifest.spent["test"]["reader"].usd == pytest.approx(meter.usd - of_pilot)


def test_a_budget_needs_a_price_for_every_served_model(project):
    judges = {"j": {"model": "any", "engine": "anthropic"}}
    with pytest.raises(UserError, match=r"judges\.j\.price: a budget needs the price"):
        current(project, judges=judges, **paid(project, 1))
    judges["j"]["price"] = {"input": 0, "output": 0}
    assert current(project).config.budget.usd == 1


def ask(project, api, said):
    """What one request to a model with a budget of 100 tokens is taken to have cost."""
    api.models["m"] = lambda messages: said
    run = current(project, translator=api.settings("m", price=PRICE), **paid(project, 1))
    chat = Message("system", "de"), Message("user", "Guten Tag")
    with paying(run, "translator"):
        engine = open_message_api("m", run.config.translator)
        try:
            engine.ask_once(Order("", Prompt("", messages=chat), Decoding(), 0, 100))
        except (served.Busy, served.EmptyReply):
            assert isinstance(said, tuple)
    return total_spent(run)


@pytest.mark.parametrize(
    ("api", "said", "tokens"),
    [
        (ChatServer, Said("Hello", unsent=40), (11, 45)),
        (AnthropicServer, Said("Hello", "Hm.", unsent=40), (11, 48)),
        (TranslateServer, "Hello", (9, 0)),
        (ChatServer, error(429, "Slow down"), (0, 0)),
    ],
)
def test_a_request_is_settled_by_its_reported_usage(project, api, said, tokens):
    with api() as running:
        spent = ask(project, running, said)
    assert (spent.input_tokens, spent.output_tokens, spent.unconfirmed_usd) == (*tokens, 0)
    assert spent.usd == pytest.approx((100 * tokens[0] + 400 * tokens[1]) / 1e6)


@pytest.mark.parametrize("said", [error(504, "Timed out"), (200, {}, {})])
def test_a_request_of_unknown_cost_counts_at_its_worst(project, said):
    with ChatServer() as api:
        spent = ask(project, api, said)
    assert spent.usd == spent.unconfirmed_usd > 100 * 400 / 1e6


@pytest.mark.parametrize(
    "usage",
    [
        {"completion_tokens": 50, "completion_tokens_details": {"reasoning_tokens": 45}},
        {"completion_tokens": 5, "completion_tokens_details": {"reasoning_tokens": 45}},
        {"completion_tokens": 30, "total_tokens": 57},
    ],
)
def test_reasoning_is_billed_once_wherever_a_server_counts_it(usage):
    answer = {"usage": {"prompt_tokens": 7, **usage}}
    assert billing.reported("openai-chat", answer, billing.Bill()) == billing.Bill(7, 50)


def test_what_a_killed_job_had_under_way_stays_counted(project):
    run = current(project, **paid(project, 1))
    with paying(run, "reader"):
        billing.TILL.get().reserve(billing.Bill(0, 2000), time.sleep)
        (file,) = run.paths.spending.iterdir()
        tab = json.loads(file.read_text())
        assert total_spent(run).usd == 0
    tab["process"]["birth"] = "an earlier boot/0/0"
    file.write_text(json.dumps(tab))
    assert total_spent(run).unconfirmed_usd == pytest.approx(0.8)
    with pytest.raises(UserError, match=r"budget\.usd"):
        project.compute()


def generated(project, api, usd, text, count):
    """The replies that `count` requests at once get before the budget stops them."""
    settings = api.settings("m", price=PRICE, concurrency=count)
    run, got = current(project, translator=settings, **paid(project, usd)), []
    chats = ((Message("system", "de"), Message("user", f"{it} {text}")) for it in range(count))
    orders = [Order("", Prompt("", messages=it), Decoding(), 0, 1) for it in chats]
    with pytest.raises(OverBudget), paying(run, "translator"):
        got.extend(open_message_api("m", run.config.translator).generate(orders))
    assert total_spent(run).usd <= usd
    return got


def test_a_translation_is_begun_only_if_all_its_pieces_fit(project):
    with TranslateServer({"m": lambda messages: "Hello"}) as api:
        assert len(generated(project, api, 2.5, "Guten Tag. " * 1000, 4)) == 2
        assert len(api.take_requests()) == 2 * 3


@pytest.mark.parametrize(("usd", "replies"), [(0.28, 0), (0.84, 1)])
def test_a_reply_is_paid_for_only_if_its_check_for_a_cut_prompt_fits(project, usd, replies):
    with ChatServer({"m": lambda messages: "Hello"}) as api:
        answer = api.answer

        def counting_few(path, body):
            words = sum(len(it["content"].split()) for it in body["messages"])
            usage = {"prompt_tokens": round(0.8 * words), "completion_tokens": 1}
            return answer(path, body) | {"usage": usage}

        api.answer, api.greet = (
            counting_few,
            lambda body: counting_few("/v1/chat/completions", body),
        )
        assert len(generated(project, api, usd, "a " * 950, 3)) == replies
        assert (len(api.take_requests()), len(api.greetings)) == (replies, 2 * replies)
