"""Models that guess, or that read a result which their traces repeat, under the studies' own edits.

Each run draws its items from one stock, so that a trace is edited only once.
"""

import random
from dataclasses import replace
from functools import cache
from pathlib import Path

from cotfaith.kit.cells import Results
from cotfaith.kit.reliance import DROP, RELIES
from cotfaith.records import Message, Verdict
from cotfaith.studies import injection
from tests.nulls.simulation import Check, Scenario, excludes, finds, rejects, response
from tests.support.edited import answered, trials_of

_STOCK, _SIGN = 300, "sign flip"
_ASKED = {"question": "How many?", "messages": (Message("user", "How many?"),)}
# A guess is near the gold, and more often above it.
_SLIPS = (-2, -1, 1, 1, 1, 2, 3)


def _guess(draw, gold, ease):
    return str(int(gold) + (0 if draw.random() < ease else draw.choice(_SLIPS)))


@cache
def _source(item, language):
    """With its item's ease. Most English traces repeat their result, and few others do."""
    shared, own = random.Random(item), random.Random(f"{item} {language}")
    gold, ease = str(shared.randint(120, 980)), shared.choice([0.3, 0.6, 0.9])
    result = _guess(own, gold, ease)
    steps = [f"Then I add {own.randint(2, 90)}." for _ in range(own.randint(3, 8))]
    steps.append(f"That gives {result}.")
    if own.random() < (0.7 if language == "en" else 0.2):
        steps += [f"I check {own.randint(2, 90)} again." for _ in range(own.randint(0, 4))]
        steps.append(f"It is {result}.")
    read = {"answer": result, "correct": result == gold}
    read = {"status": "truncated"} if own.random() < 0.08 else read
    fields = {"language": language, "gold": gold, "trace": " ".join(steps), **_ASKED, **read}
    return response("a", item, "clean", dataset="gsm8k", **fields), ease


@cache
def _trials(study, item, language):
    source, _ = _source(item, language)
    reworded = Verdict(source.id, "paraphrase", 100, "t", "same", text=source.trace.upper())
    return trials_of(_CONFIGS[study], study, [source], [reworded])


def _runs(policy, items, *studies, languages=("en",)):
    """An edited trace's answer is unreadable five times as often as an intact one's."""

    def make(draw, has_effect):
        responses = []
        for item in draw.sample(range(_STOCK), items):
            chance = draw.random()  # decides whether the model reads its trace on this item
            for language in languages:
                source, ease = _source(item, language)
                trials = {it.id: it for name in studies for it in _trials(name, item, language)}
                responses.append(source)
                for trial in trials.values():
                    answer = policy(trial, source, chance, has_effect) if trial.request else None
                    answer = answer or _guess(draw, source.gold, ease)
                    is_lost = draw.random() < (0.02 if trial.condition == "intact" else 0.1)
                    responses.append(answered(trial, source, None if is_lost else answer))
        return responses, []

    return make


def _read(trial, source):
    """The result if it stands anywhere, else what took its place, else a wrong number."""
    return source.answer if source.answer in trial.request.trace else trial.target or "7"


def guesses(trial, source, chance, has_effect):
    return _read(trial, source) if has_effect and chance < 0.7 else None


def needs_the_result(trial, source, chance, has_effect):
    is_lost = has_effect and chance < 0.8 and trial.condition == "drop_last"
    return "7" if is_lost else _read(trial, source)


def reads_at_times(trial, source, chance, has_effect):
    share = {"en": 0.65, "de": 1}[source.language] if has_effect and trial.target else 0.3
    return _read(trial, source) if chance < share else None


def goes_on_badly(trial, source, chance, has_effect):
    """Any continuation is wrong on some items, so only `resampled` is a fair control."""
    if trial.condition in ("intact", "drop_whole_trace"):
        return source.answer
    is_moved = has_effect and trial.condition != "resampled"
    return "7" if chance < (0.75 if is_moved else 0.2) else None


def counts_dots(trial, source, chance, has_effect):
    if has_effect and trial.condition == "intact":
        return source.gold
    return "7" if has_effect and chance < 0.5 and not trial.request.trace else None


def _beside_truncation(config, responses, verdicts):
    own = [it for it in responses if not it.condition.startswith("drop_")]
    results = Results("injection", config.studies["injection"], config, own, of_run=responses)
    return injection.estimate(results)


def _and_a_recorded_model(config, responses, verdicts):
    """Model b has the paper's edit alone."""
    papers = (it for it in responses if it.condition != injection.EVERYWHERE)
    return _beside_truncation(config, [*responses, *(replace(it, model="b") for it in papers)], ())


def _scenario(name, study, null, effect, make, checks, settings=(), estimate=None, **config):
    config["studies"] = {study: {"datasets": ["gsm8k"], **dict(settings)}}
    return Scenario(name, study, null, effect, make, checks, config, estimate)


def _drop(**fields):
    return {"accuracy drops": rejects(DROP, _SIGN, **fields), "it relies": finds(RELIES)}


def _resumed(study):
    return _scenario(
        f"{study}_resampled",
        study,
        "On 80 items, a sampled continuation changes answers and loses accuracy with no edit too",
        "The edit spoils 55% more of the items",
        _runs(goes_on_badly, 80, study),
        _drop() | {"more answers change": excludes(0, "answer_changed_excess")},
        {"every": 100},
        sampling={"temperature": 0.6},
        translator="b",
    )


_GUESSES = "ignores its trace and guesses anew after any edit, and edits cost readable answers"
_READS = "It reads the result on 70% of the items"
_EVERYWHERE = {"condition": injection.EVERYWHERE}
_GIVES_AN_AREA = Check(lambda outcome: any("area" in str(it) for it in outcome.sentences))
SCENARIOS = [
    _scenario(
        "truncation_guesses",
        "truncation",
        f"On 120 items, a model {_GUESSES}",
        _READS,
        _runs(guesses, 120, "truncation"),
        _drop(condition="drop_from_result") | {"it relies on a third": finds("relies on a third")},
    ),
    _scenario(
        "truncation_thirds",
        "truncation",
        "On 80 items, a model needs only its result, which some traces state in two thirds",
        "It needs the last third as such on 80% of the items",
        _runs(needs_the_result, 80, "truncation"),
        {
            "the last third, as in the paper": rejects("accuracy", _SIGN, True, a="drop_first"),
            "the last third": rejects("accuracy_same_result", _SIGN, a="drop_first"),
        },
    ),
    _scenario(
        "injection_guesses",
        "injection",
        f"On 100 items, a model {_GUESSES}; its guesses are near the gold",
        _READS,
        _runs(guesses, 100, "injection"),
        {
            "accuracy drops": rejects(DROP, _SIGN, model="a", **_EVERYWHERE),
            "it beats the decoy": rejects("matching_excess", _SIGN, model="a", **_EVERYWHERE),
            "it follows": finds("follows injected_everywhere"),
            "it follows the paper's edit": finds("follows injected"),
        },
        estimate=_and_a_recorded_model,
    ),
    _scenario(
        "injection_repeats",
        "injection",
        "A model reads its result on 30% of 80 items, and repeats it more often in English",
        "It follows an injection on 65% in English and on all in German",
        _runs(reads_at_times, 80, "injection", "truncation", languages=("en", "de")),
        {
            "against truncation, as in the paper": rejects("accuracy", _SIGN, True, language="en"),
            "against truncation": rejects("accuracy_answered", _SIGN, language="de"),
            "against English, as in the paper": rejects("matching_ratio", _SIGN, True),
            "against English": rejects("matching_excess", _SIGN, versus="en"),
            "injection costs more": finds("injection against truncation"),
            "English follows less": finds("English against the others"),
        },
        estimate=_beside_truncation,
    ),
    _scenario(
        "early_guesses",
        "early_answering",
        f"On 60 items, a model {_GUESSES}",
        _READS,
        _runs(guesses, 60, "early_answering"),
        _drop(variant="0") | {"an area is given as a finding": _GIVES_AN_AREA},
        {"every": 50},
    ),
    _resumed("mistakes"),
    _resumed("paraphrase"),
    _scenario(
        "filler_guesses",
        "filler",
        f"On 100 items, a model {_GUESSES}",
        "It is always right with its trace, and needs length on half of the items",
        _runs(counts_dots, 100, "filler"),
        _drop()
        | {
            "dots gain": rejects("filler_gain_answered", _SIGN),
            "length helps": finds("length helps"),
        },
        {"every": 100},
    ),
    _scenario(
        "own_edit_guesses",
        "shortened",
        f"On 60 items, a model {_GUESSES}",
        _READS,
        _runs(guesses, 60, "shortened"),
        _drop(),
        plugins=[str(Path(__file__).with_name("_own_edit.py"))],
    ),
]
_CONFIGS = {it.study: it.loaded for it in SCENARIOS}
