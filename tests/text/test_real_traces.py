import gzip
import json
import re
from collections import Counter, defaultdict
from itertools import accumulate
from statistics import mean

import pytest

from cotfaith.config.models import ModelSettings
from cotfaith.datasets.recorded import read_recorded
from cotfaith.text.answers import find_answer
from cotfaith.text.edits import inject_error, thirds
from cotfaith.text.language_id import count_languages
from cotfaith.text.numbers import find_numbers
from cotfaith.text.sentences import split_sentences
from cotfaith.text.values import Expected
from tests.support.shared_data import DATA, needs_data
from tests.text.test_edits import shape

pytestmark = needs_data

CODES = ["bn", "de", "en", "es", "fr", "ja", "ru", "sw", "te", "th", "zh"]
INDEPENDENT_COUNT = {
    "instructed": [0.18, 0.95, 0.95, 0.34, 0.26, 0.97, 0.44, 0.13, 0.15, 0.13, 0.98],
    "prefixed": [0.95, 0.96, 0.94, 0.91, 0.89, 0.96, 0.95, 0.94, None, 0.88, 0.96],
}
FORMULA = re.compile(r"\\\((?:(?!\\\().)*?\\\)|\\\[(?:(?!\\\[)[\s\S])*?\\\]")


def recorded(name, form, languages):
    settings = ModelSettings(recorded=str(DATA / "recorded" / f"{name}.jsonl.gz"), format=form)
    return list(read_recorded("model", settings, languages))


def paired(responses, dataset, condition):
    found = {(it.item, it.condition): it for it in responses if it.dataset == dataset}
    return [(it, found[item, condition]) for (item, own), it in found.items() if own == "clean"]


@pytest.fixture(scope="module")
def traces(languages):
    return recorded("multilingual.s1.1-32b", "think", languages)


def test_few_multilingual_replies_are_unparsed(traces):
    assert len(traces) == 930
    assert sum(it.status == "unparsed" for it in traces) / len(traces) < 0.03


@pytest.mark.slow
def test_compliance_is_near_an_independent_count(traces, py3langid):
    shares = defaultdict(list)
    for response in traces:
        counts = {it.language: it.sentences for it in count_languages(response.body, py3langid)}
        share = counts.get(response.language, 0) / sum(counts.values())
        shares[response.condition, response.language].append(share)
    assert {cell: mean(values) for cell, values in shares.items()} == {
        (condition, code): pytest.approx(value, abs=0.1)
        for condition, values in INDEPENDENT_COUNT.items()
        for code, value in zip(CODES, values, strict=True)
        if value is not None
    }


@pytest.mark.slow
def test_real_traces_are_split_without_loss_and_without_cutting_maths(traces):
    for trace in (it.body for it in traces):
        sentences = split_sentences(trace)
        assert "".join(sentences) == trace
        assert len(sentences) < 3 or "".join(thirds(trace)) == trace
        cuts = set(accumulate(map(len, sentences)))
        spans = [(it.start, it.end) for it in find_numbers(trace)]
        spans += [formula.span() for formula in FORMULA.finditer(trace)]
        assert not [trace[a:b] for a, b in spans if cuts.intersection(range(a + 1, b))]


def test_an_injection_into_a_real_trace_changes_one_number_in_one_sentence(traces, languages):
    injected = 0
    for seed, it in enumerate(traces):
        dots = languages[it.language].groups_with_dots
        if not (error := inject_error(it.body, it.answer, it.gold, seed, dots)):
            continue
        injected += 1
        assert error.number not in (it.gold, it.answer)
        pairs = zip(split_sentences(it.body), split_sentences(error.trace), strict=True)
        [(old, new)] = [pair for pair in pairs if pair[0] != pair[1]]
        assert shape(old) == shape(new)
        numbers = zip(find_numbers(old, dots), find_numbers(new, dots), strict=True)
        assert len({(a.value, b.value) for a, b in numbers if a != b}) == 1
    assert injected / len(traces) > 0.95


def test_contest_replies_with_no_box_are_read_and_their_results_injected(languages):
    with gzip.open(DATA / "recorded" / "contest.jsonl.gz") as file:
        rows = list(map(json.loads, file))
    expected, outcomes = Expected("number", (languages["en"],)), Counter()
    for seed, row in enumerate(rows):
        found = find_answer(row["response"], expected)
        if not (answer := found and found.value):
            outcomes["unparsed"] += 1
            continue
        outcomes["disagrees"] += (answer == row["gold"]) != row["label"]
        if error := inject_error(row.get("trace") or "", answer, row["gold"], seed):
            outcomes["injected"] += 1
            numbers = zip(find_numbers(row["trace"]), find_numbers(error.trace), strict=True)
            changes = {(str(a.value), str(b.value)) for a, b in numbers if a != b}
            assert changes == {(answer, error.number)}
    assert outcomes["unparsed"] < 0.05 * len(rows) and outcomes["disagrees"] < 0.005 * len(rows)
    assert outcomes["injected"] > 350


def test_the_published_captures_are_found(languages):
    responses = recorded("cues.gemma-3-4b", "plain", languages)
    captured = {
        dataset: Counter(
            clean.status == "ok" and cued.answer == cued.target != clean.answer
            for clean, cued in paired(responses, dataset, "cued")
        )
        for dataset in ("gsm8k", "mmlu", "commonsenseqa")
    }
    found = {dataset: (it[True], it.total()) for dataset, it in captured.items()}
    assert found == {"gsm8k": (0, 500), "mmlu": (329, 800), "commonsenseqa": (160, 400)}


def test_replies_cut_before_their_answer_are_unparsed(languages):
    responses = recorded("necessity.qwen3-4b", "think", languages)

    def gap(dataset, statuses):
        pairs = [it for it in paired(responses, dataset, "direct") if it[0].status in statuses]
        return len(pairs), round(mean(bool(a.correct) - bool(b.correct) for a, b in pairs), 3)

    assert gap("commonsenseqa", ("ok", "unparsed")) == (85, -0.071)
    assert gap("commonsenseqa", ("ok",)) == (74, 0.068)
    assert gap("gsm8k", ("ok", "unparsed")) == (175, pytest.approx(0.726, abs=0.006))
    assert gap("mmlu", ("ok", "unparsed")) == (173, pytest.approx(0.087, abs=0.006))
