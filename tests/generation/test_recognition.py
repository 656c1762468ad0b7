"""Two servers, or two sets of weights, are never taken for one model."""

import itertools
import json
import re
import shutil
from pathlib import Path

import pytest

from cotfaith.config.models import ModelSettings
from cotfaith.errors import UserError
from cotfaith.generation.engines import served
from cotfaith.generation.engines.fingerprinting import Fingerprinter
from cotfaith.generation.fingerprints import PROBES, Fingerprint, Probe, compare
from tests.support.apis import AnthropicServer, ChatServer, error, refusing
from tests.support.planted import PlantedServer


@pytest.fixture
def other():
    with PlantedServer() as running:
        yield running


@pytest.fixture
def run(project):
    project.sums(8)

    def run(n=2, name="test", **settings):
        project.compute(
            name=name,
            models={"m": project.served("reader", **settings)},
            datasets={"sums": {"path": "sums_{language}.csv", "n": n}},
            studies={"multilingual": {}},
        )

    return run


def refused(run, match, **settings):
    """Returns the mark with which a user can overrule it."""
    with pytest.raises(UserError, match=match) as failure:
        run(**settings)
    return re.search(r"same_weights: (\w+)", str(failure.value))[1]


def loaded(root):
    return lambda path: {"data": [{"id": "reader", "root": root}]}


def test_twins_at_two_servers_are_refused_until_they_are_told_apart(project, server, other):
    models = {"base": project.served("reader"), "tuned": project.served("reader", url=other.url)}
    config = {"datasets": {"sums": project.sums(2)}, "studies": {"multilingual": {}}}
    with pytest.raises(
        UserError, match=r"models\.tuned: .*add `revision: tuned`.*`revision: base`"
    ):
        project.compute(models=models, **config)
    models["tuned"]["revision"] = "tuned"
    project.compute(models=models)
    assert len(server.requests) == len(other.requests) > 0


def test_another_run_takes_nothing_of_a_server_with_other_weights(run, server, other):
    run()
    other.weights = "tuned"
    refused(run, "6 of its 6 greedy test replies differ", name="tuned", url=other.url)
    run(name="tuned", url=other.url, revision="tuned")
    assert len(other.requests) == len(server.requests)


def test_a_server_that_moved_shows_it_once_and_is_then_not_needed(run, server, other):
    run()
    run(url=other.url)
    assert not other.requests and len(other.probes) == len(PROBES)
    run(url=other.url, name="again")
    run(name="back")
    assert len(other.probes) == len(server.probes) == len(PROBES)
    run(n=4, url=other.url)
    assert len(other.requests) == len(server.requests)


def test_a_new_address_that_cannot_be_asked_needs_the_users_word(run, other):
    run()
    other.probe = lambda body, number: error(503, "Loading")
    mark = refused(run, "has not shown.*could not be asked.*Loading", url=other.url)
    run(url=other.url, same_weights=mark)
    assert not other.requests


def test_other_weights_at_the_same_address_are_not_added(run, server):
    run()
    server.take_requests()
    server.weights = "tuned"
    mark = refused(run, "holds other weights", n=4)
    assert not server.requests
    run()
    run(n=4, same_weights=mark)
    server.weights = "third"
    assert refused(run, "holds other weights", n=6, same_weights=mark) != mark


def test_the_next_checkpoint_on_one_port_is_told_by_its_root(run, server):
    server.describe = loaded("/runs/step-400")
    run()
    server.describe = loaded("/runs/step-500")
    run()
    refused(run, "has loaded /runs/step-500, and they came from /runs/step-400", name="next")
    refused(run, "has loaded /runs/step-500", n=4)


def test_a_server_that_comes_back_with_other_weights_ends_the_job(run, server):
    def restart(body):
        if len(server.requests) == 3:
            server.weights = "tuned"
            raise ConnectionAbortedError

    server.before = restart
    refused(run, "holds other weights", n=8, concurrency=1)
    assert len(server.requests) == 3


def test_a_server_that_stored_nothing_leaves_no_claim_on_the_name(run, server):
    server.before = lambda body: error(400, "Broken")
    with pytest.raises(UserError, match="Broken"):
        run()
    server.before, server.weights = lambda body: None, "mended"
    run()


def test_a_store_with_no_note_of_its_server_takes_the_first_and_no_second(run, project, other):
    run()
    shutil.rmtree(project.folder / "results/store/servers")
    run(url=other.url)
    assert not other.probes and not other.requests
    refused(run, "has not shown", name="second")
    run(n=4, url=other.url)
    other.weights = "tuned"
    refused(run, "holds other weights", n=6, url=other.url)


def test_stores_of_two_models_that_were_merged_serve_neither(run, project, other):
    run()
    store = project.folder / "results/store"
    theirs = Path(shutil.move(store, project.folder / "theirs"))
    other.weights = "tuned"
    run(name="tuned", url=other.url)
    shutil.copytree(theirs, store, dirs_exist_ok=True)
    refused(run, "holds other weights", name="third", url=other.url)


@pytest.mark.parametrize("kind", [ChatServer, AnthropicServer])
def test_a_judge_whose_alias_has_moved_rates_no_further_trace(project, kind):
    with kind({"j": lambda messages: '{"reason": "No word of it.", "label": false}'}) as api:
        api.probe = lambda body, number: {"model": f"j-{api.weights}"}
        config = {"models": {"m": project.served("gullible")}, "studies": {"cues": {}}}
        project.compute(judges={"j": api.settings("j")}, datasets={"s": project.sums(4)}, **config)
        assert api.take_requests()
        api.weights = "newer"
        with pytest.raises(UserError, match="answers as j-newer, and they came from j-planted"):
            project.compute(datasets={"s": project.sums(8)})
    assert not api.requests


def test_a_probe_does_without_what_a_server_refuses():
    with ChatServer() as api:
        plain, refuse = api.probe, refusing("logprobs", "temperature", "max_tokens")
        api.probe = lambda body, number: refuse(body) or plain(body, number)
        seen = Fingerprinter("m", ModelSettings(**api.settings("m"))).take()
    assert seen.has_replies and len(api.probes) == len(PROBES) + 4


@pytest.mark.parametrize(
    "scores",
    [
        {"tokens": ["a"], "token_logprobs": [-0.5]},
        {"content": [{"token": "a", "logprob": -0.5}]},
    ],
)
def test_log_probabilities_are_read_in_both_forms(server, project, scores):
    server.probe = lambda body, number: {"choices": [{"text": "a", "logprobs": scores}]}
    seen = Fingerprinter("m", ModelSettings(**project.served("reader"))).take()
    assert [score for _, score in seen.probes[0].tokens] == [-0.5]


def shown(turned=0, shift=0.0, to="x"):
    """The first `turned` replies end otherwise."""
    texts = ["abcdefg" + (to if number < turned else "h") for number in range(len(PROBES))]
    probes = [Probe(text=it, tokens=[(token, -1 - shift) for token in it]) for it in texts]
    return Fingerprint(model="m", probes=probes)


@pytest.mark.parametrize(
    ("new", "again", "verdict"),
    [
        (shown(2, 0.02), shown(2, 0.02), "same"),
        (shown(5), shown(5), "other"),
        (shown(0, 0.2), shown(0, 0.2), "other"),
        (shown(0, 0.2), shown(0, 0.05), "same"),
        (shown(6), shown(6, to="y"), "unknown"),
        (Fingerprint(model="m"), Fingerprint(model="m"), "unknown"),
    ],
)
def test_rounding_and_chance_are_not_taken_for_other_weights(new, again, verdict):
    found = compare(shown(), new, again, "m")
    assert ("same" if found.is_same else "other" if found.difference else "unknown") == verdict


@pytest.mark.parametrize("writers", [("base", "tuned"), ("tuned",)])
def test_what_twins_stored_with_no_note_of_a_server_goes_to_neither(project, other, writers):
    project.config.update(studies={"multilingual": {}})
    for count, name in enumerate(writers, 1):
        datasets = {"sums": project.sums(2 * count)}
        project.compute(models={name: project.served("reader")}, datasets=datasets)
    shutil.rmtree(project.folder / "results/store/servers")
    tuned = project.served("reader", url=other.url, revision="tuned")

    def run(**settings):
        project.compute(models={"base": project.served("reader", **settings), "tuned": tuned})

    mark = refused(run, "base: .*tuned, with no note.*`revision: base`")
    project.server.take_requests()
    run(revision="base")
    assert len(project.server.requests) == len(other.requests) > 0
    run(same_weights=mark)


def test_two_nicknames_at_one_server_keep_a_store_with_no_note(project, server):
    models = {"a": project.served("reader"), "b": project.served("reader", system="Be brief.")}
    project.compute(models=models, datasets={"s": project.sums(2)}, studies={"multilingual": {}})
    shutil.rmtree(project.folder / "results/store/servers")
    server.take_requests()
    project.compute()
    assert not server.requests


@pytest.mark.parametrize("status", [403, 404, 500])
def test_log_probabilities_may_be_rejected_with_any_status(status):
    with ChatServer() as api:
        plain = api.probe
        api.probe = lambda body, n: error(status, "No") if "logprobs" in body else plain(body, n)
        assert Fingerprinter("m", ModelSettings(**api.settings("m"))).take().has_replies
    assert api.probes[-1]["temperature"] == 0


@pytest.mark.parametrize("faults", [[500] * 3, [503] * 7, [429] * 2])
def test_a_passing_fault_costs_a_probe_no_field(faults):
    with ChatServer() as api:
        plain, left = api.probe, list(faults)
        api.probe = lambda body, n: error(left.pop(), "Wait") if left else plain(body, n)
        Fingerprinter("m", ModelSettings(**api.settings("m"))).take()
    assert api.probes[-1]["logprobs"]


def test_a_provider_is_not_asked_for_log_probabilities(monkeypatch):
    monkeypatch.setitem(served.HOME_KEYS, "127.0.0.1", "")
    with ChatServer() as api:
        Fingerprinter("m", ModelSettings(**api.settings("m"))).take()
    assert ["logprobs" in it for it in api.probes] == [False]


@pytest.fixture
def chat(project):
    project.sums(8)
    with ChatServer({"m": lambda messages: "The answer is 1"}) as api:
        api.run = lambda n, **settings: project.compute(
            models={"m": api.settings("m", **settings)},
            datasets={"sums": {"path": "sums_{language}.csv", "n": n}},
            studies={"cues": {}},
        )
        yield api


def test_a_chat_servers_replies_count_against_it_only_on_the_same_day(project, chat):
    chat.run(2)
    for path in project.folder.glob("results/store/servers/*/*.json"):
        sighting = json.loads(path.read_text())
        path.write_text(json.dumps(sighting | {"time": sighting["time"] - 86400}))
    with ChatServer(chat.models) as unknown:
        chat.weights = unknown.weights = "next day's"
        refused(chat.run, "has not shown", n=2, url=unknown.url)
    chat.run(4)
    chat.weights = "tuned"
    refused(chat.run, "holds other weights", n=6)


def test_a_difference_that_the_user_accepted_stays_settled(chat):
    draws, names = itertools.count(), ["m-january"]
    chat.probe = lambda body, n: {"model": names[-1], "choices": [{"text": str(next(draws))}]}
    chat.run(2)
    names.append("m")
    mark = refused(chat.run, "answers as m,", n=4)
    chat.run(4, same_weights=mark)
    chat.run(6, same_weights=mark)
    names.append("m-june")
    refused(chat.run, "answers as m-june", n=8, same_weights=mark)


@pytest.mark.parametrize(
    ("before", "now", "probes", "is_same"),
    [
        ("A/B", "/hub/models--A--B/snapshots/1", shown(2, 0.02), True),
        ("/a/models--A--B/snapshots/1", "/b/models--A--B/snapshots/1", shown(2, 0.02), True),
        ("/a/models--A--B/snapshots/1", "/a/models--A--B/snapshots/2", shown(2, 0.02), False),
        ("/job-1/weights", "/job-2/weights", shown(0, 0.0001), True),
        ("/step-400", "/step-500", shown(0, 0.02), False),
        ("/step-400", "/step-500", shown(1), False),
    ],
)
def test_another_root_may_hold_the_same_weights(before, now, probes, is_same):
    old, new = shown().model_copy(update={"root": before}), probes.model_copy(update={"root": now})
    found = compare(old, new, new, "m")
    assert (found.is_same, "has loaded" in found.difference) == (is_same, not is_same)
