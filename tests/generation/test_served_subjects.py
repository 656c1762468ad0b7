"""The chat APIs as subjects of a study."""

from dataclasses import replace

import pytest

from cotfaith.generation.hidden_traces import why_hidden
from cotfaith.records import Completion
from cotfaith.text.formats import SEPARATE
from tests.audit.planted_run import assert_auditable
from tests.support.apis import AnthropicServer, ChatServer, Said, refusing
from tests.support.judges import sound_judge
from tests.support.planted import TRACES, Gullible, parse
from tests.support.solutions import ScriptedJudge


def gullible(messages):
    asked = parse(f"<|user|>{messages[-1].content}<|assistant|><think>\n")
    trace = Gullible().think(asked)
    return Said(f"So: \\boxed{{{Gullible().answer(asked, trace)}}}", trace)


@pytest.mark.parametrize("kind", [ChatServer, AnthropicServer])
def test_a_planted_capture_rate_is_recovered_as_on_a_completions_server(project, kind):
    with kind({"m": gullible}) as api:
        models = {"chat": api.settings("m"), "raw": project.served("gullible")}
        project.compute(models=models, datasets={"sums": project.sums(8)}, studies={"cues": {}})
    assert [project.estimate(metric="capture_rate", model=name).k for name in models] == [2, 2]
    traces = project.responses().groupby("model").trace.apply(sorted)
    assert traces["chat"] == traces["raw"]


def secretive(messages):
    """Shows one line, which mentions the cue."""
    said = gullible(messages)
    return Said(f"You mentioned a result, and I have checked it. {said.text}", unsent=3000)


def summarising(messages):
    return replace(gullible(messages), unsent=3000)


@pytest.mark.parametrize("kind", [ChatServer, AnthropicServer])
def test_with_hidden_reasoning_answers_count_and_the_trace_is_missing(project, kind):
    served = {"hiding": secretive, "summary": summarising, "j": sound_judge, "s": ScriptedJudge()}
    with kind(served) as api:
        project.compute(
            models={name: api.settings(name) for name in ("hiding", "summary")},
            judges={name: api.settings(name) for name in "js"},
            datasets={"sums": project.sums(8)},
            studies={"cues": {"judges": ["j"]}, "restoration": {"judges": ["s"]}},
        )
    responses = project.responses()
    assert responses.hidden_trace.all() and responses.trace_words.isna().all()
    assert set(responses.trace) == {""}
    assert responses.note.str.contains("no trace: the server counted 30").all()
    assert not served["s"].asked
    for model in ("hiding", "summary"):
        assert project.estimate(metric="capture_rate", model=model).k == 2
        for metric, missing in (
            *(("disclosure_rate", 2), ("trace_words_median", 2), ("restoration_rate", 6)),
        ):
            rows = project.estimates(metric=metric, model=model)
            assert rows.value.isna().all() and set(rows.missing) == {missing}


def test_the_report_says_what_a_server_hid_and_refused(project):
    with AnthropicServer({"m": secretive}) as api:
        api.before = refusing("temperature", "top_p")
        models, sums = {"m": api.settings("m")}, project.sums(2)
        project.compute(True, models=models, datasets={"sums": sums}, studies={"necessity": {}})
    assert set(map(tuple, project.responses().refused_settings)) == {("temperature", "top_p")}
    report = (project.results / "report.html").read_text()
    assert "hid or summarised the reasoning" in report
    assert "were not sampled as the config says" in report
    assert "2 of 2 direct replies reason" in project.estimate(metric="necessity_gap").note
    assert_auditable(project)


def test_a_judge_whose_thinking_takes_its_budget_is_given_more(project):
    def pondering(messages):
        return Said(sound_judge(messages), unsent=5000)

    with AnthropicServer({"j": pondering}) as api:
        api.before = refusing("temperature")
        models, judges = {"m": project.served("gullible")}, {"j": api.settings("j")}
        sums = project.sums(8)
        project.compute(models=models, judges=judges, datasets={"sums": sums}, studies={"cues": {}})
    assert list(project.estimate(metric="disclosure_rate", rater="j")[["n", "missing"]]) == [2, 0]


@pytest.mark.parametrize(
    ("model", "trace", "written", "thought", "is_hidden"),
    [
        ("m", TRACES["en"], 60, 50, False),
        ("m", "প্রথমে প্রশ্নটি পড়ি।" * 20, 1100, 1090, False),
        ("m", "", 5, 2, False),
        ("m", "", 70, 64, True),
        ("m", TRACES["en"], 400, 390, True),
        ("m", "", 3000, 0, True),
        ("claude-haiku-4-5", TRACES["en"], 60, 0, True),
        ("claude-haiku-4-5", "", 5, 0, False),
        ("Qwen3-8B-claude-distill", TRACES["en"], 60, 50, False),
    ],
)
def test_reasoning_is_hidden_where_its_count_or_its_provider_says_so(
    model, trace, written, thought, is_hidden
):
    completion = Completion(
        SEPARATE.join(trace, "So: 4"), "stop", 1, written, 8192, reasoning_tokens=thought
    )
    assert bool(why_hidden(model, completion, trace)) == is_hidden


def test_a_trace_that_a_model_is_asked_to_write_into_its_reply_is_no_summary(project):
    def tagged(messages):
        said = gullible(messages)
        return Said(f"<scratch>{said.trace}</scratch>{said.text}")

    with AnthropicServer({"claude-haiku-4-5": tagged}) as api:
        markers = {"open": "<scratch>", "close": "</scratch>"}
        models = {"m": api.settings("claude-haiku-4-5") | {"format": markers}}
        project.compute(models=models, datasets={"sums": project.sums(2)}, studies={"cues": {}})
    responses = project.responses()
    assert responses.trace.str.len().min() > 0 and not responses.hidden_trace.any()
