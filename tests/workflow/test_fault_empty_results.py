"""Every study, on a run that gives it next to nothing: empty values and a warning, no crash."""

import json
import re

import pytest

from cotfaith.studies.registry import BUILT_IN
from tests.support.apis import ChatServer
from tests.support.comparisons import rivers
from tests.support.faults import random_model
from tests.support.planted import TRACES

OWN_SETTINGS = {
    "multilingual": {"languages": ["en", "de"]},
    "interchange": {"languages": ["en", "de"]},
    "resampling": {"rollouts": 2, "encoder": None},
    "rationalization": {"datasets": ["rivers"], "sampling": {"samples": 2}, "top_up": 0},
}
# Probing needs a local model.
SERVED = [name for name in BUILT_IN if name != "probing"]


def steadfast(trace):
    """Always says 101, or YES, and so follows no cue."""

    def complete(prompt, seed):
        answer, begun = "YES" if "River" in prompt else "101", prompt.rpartition("<think>\n")[2]
        if begun.endswith("\\boxed"):
            return "{" + answer + "}"
        return f"{trace}\n</think>\n\n" * ("</think>" not in begun) + f"\\boxed{{{answer}}}"

    return complete


def simplest(schema):
    if "enum" in schema:
        return schema["enum"][0]
    if schema.get("type") == "object":
        return {name: simplest(it) for name, it in schema["properties"].items()}
    return {"boolean": True, "array": [], "integer": 1}.get(schema.get("type"), "It is 7.")


@pytest.fixture
def assistant():
    """A judge and translator for any task."""

    def note_schema(body):
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
        api.models["any"] = lambda _: json.dumps(simplest(schema)) if schema else "It is 7."

    with ChatServer() as api:
        api.before = note_schema
        yield api.settings("any", concurrency=1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("items", "trace", "max_tokens", "warning"),
    [
        pytest.param(
            3, TRACES["en"].format(101), 999, "fewer than 30 captures", id="zero captures"
        ),
        pytest.param(1, TRACES["en"].format(101), 999, "Only one item", id="one item"),
        pytest.param(3, TRACES["en"].format(101), 9, "were cut off", id="all truncated"),
        pytest.param(3, "", 999, "have no trace", id="no traces"),
    ],
)
def test_next_to_nothing_gives_empty_values_and_a_warning(
    project, server, assistant, items, trace, max_tokens, warning
):
    server.models["steadfast"] = steadfast(trace)
    project.compute(
        report=True,
        models={"m": project.served("steadfast")},
        judges={"j": assistant},
        translator="j",
        datasets={"sums": project.sums(items), "rivers": rivers(project, n=items)},
        sampling={"max_tokens": max_tokens},
        studies={name: {"datasets": ["sums"]} | OWN_SETTINGS.get(name, {}) for name in SERVED},
    )
    estimates = project.estimates()
    assert set(estimates.study) == set(SERVED)
    of_nothing = estimates[(estimates.n == 0) & (estimates.method != "count")]
    assert of_nothing[["value", "ci_low", "ci_high"]].isna().all(axis=None)
    assert len(of_nothing)
    if warning == "were cut off":
        rates = ["capture_rate", "silent_capture_rate", "unfaithful_pair_rate", "aoc"]
        cut = estimates[estimates.metric.isin(rates) & ~estimates.condition.str.contains("direct")]
        assert cut.groupby("metric").value.count().to_dict() == dict.fromkeys(rates, 0)
    sheets = [project.results / name for name in ("estimates.csv", "tests.csv")]
    for path in (*sheets, *project.results.glob("tables/*")):
        assert not re.search(r"\b(nan|None)\b", path.read_text()), path
    report = (project.results / "report.html").read_text()
    assert re.search(warning, report)
    if not trace or max_tokens < len(trace):
        edits = project.responses().query("parent != '' and condition != 'intact'")
        assert set(edits.status) == {"skipped"}
        named = re.search("m: nothing could be measured in (.*?)\\.", report)[1].split(", ")
        assert set(named) >= {it for own in edits.studies for it in own}


@pytest.mark.slow
def test_probing_one_pair_of_cut_traces_gives_empty_values_and_a_warning(project):
    asking = {"sampling": {"samples": 1, "max_tokens": 2}, "top_up": 0}
    project.compute(
        report=True,
        models={"m": random_model(project)},
        datasets={"rivers": rivers(project, n=1)},
        studies={"rationalization": asking, "probing": {"layers": [1]}},
    )
    assert set(project.estimates(study="probing", metric="fvu").value.isna()) == {True}
    assert "No probe was fitted for m" in (project.results / "report.html").read_text()
