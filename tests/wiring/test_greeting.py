"""The one request with which a run tries each served model before any job."""

import pytest

from cotfaith.config.models import ModelSettings
from cotfaith.errors import UserError
from cotfaith.generation.engines.greeting import greet
from tests.support.apis import AnthropicServer, ChatServer, TranslateServer, error, refusing
from tests.support.bench import CompletionsServer
from tests.support.inline import Inline
from tests.support.judges import sound_judge


@pytest.fixture(params=[CompletionsServer, ChatServer, AnthropicServer, TranslateServer])
def api(request):
    with request.param({"m": None}) as server:
        yield server


@pytest.mark.parametrize("status", [401, 404, 503])
def test_a_bad_key_a_dead_name_and_a_dead_server_are_refused(api, status):
    api.greet = lambda body: error(status, "Not you")
    with pytest.raises(UserError, match=r"judge\.j: .*Not you"):
        greet("judge.j", ModelSettings(**api.settings("m")))


@pytest.mark.parametrize(
    "answer",
    [
        lambda body: error(429, "Slow down", retry_after=600),
        lambda body: error(400, "`max_tokens` must be greater than `thinking.budget_tokens`"),
        lambda body: refusing("temperature")(body) or {},
    ],
)
def test_what_a_job_can_cope_with_passes_at_once(api, answer):
    api.greet = answer
    greet("m", ModelSettings(**api.settings("m")))
    assert 1 <= len(api.greetings) <= 2
    assert api.greetings[0].get("max_tokens", 0) <= 16


@pytest.mark.slow
def test_a_dead_judge_stops_the_run_before_any_job_and_only_what_has_work_is_tried(project, server):
    inline = Inline(project)
    with AnthropicServer({"new": sound_judge, "newer": sound_judge}) as api:
        project.config |= {
            "models": {"m": project.served("gullible")},
            "judges": {"j": api.settings("old")},
            "datasets": {"sums": project.sums(4)},
            "studies": {"cues": {}},
        }

        def tried(*options, **changes):
            api.greetings.clear(), server.greetings.clear()
            inline.run(*options, **changes)
            return [it["model"] for it in (*server.greetings, *api.greetings)]

        assert tried("--dry-run") == []
        printed = inline.run(fails=True)
        assert "judge.j" in printed and "No model old" in printed and "Traceback" not in printed
        assert not inline.steps and not server.requests

        assert tried(judges={"j": api.settings("new")}) == ["gullible", "new"]
        assert tried(name="other", judges={"j": api.settings("newer")}) == ["newer"]
        assert tried(name="third") == []

        del api.models["newer"]
        assert tried(name="fourth") == []
        server.take_requests()
        printed = inline.run("--keep-going", fails=True, datasets={"sums": project.sums(5)})
        assert "Failed: judge.j" in printed and "Traceback" not in printed
        assert not server.requests
