"""What should lower a reader's trust in the numbers, and what to change."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import repeat
from typing import Any

from cotfaith.config.models import MESSAGE_APIS
from cotfaith.errors import some
from cotfaith.kit.cautions import Caution, Link
from cotfaith.kit.numerals import number
from cotfaith.kit.quality import Quality, kind_id
from cotfaith.kit.study import Study
from cotfaith.records import POOLED, Estimate
from cotfaith.report.findings import Findings
from cotfaith.report.panels import shown_in
from cotfaith.studies.resampling.settings import ROLLOUTS

_NOTABLE_SHARE = 0.05
_MOST_MODELS_APART = 3
_FAULTS = {
    "truncated": "were cut off. {budget}",
    "looping": "repeat themselves. A higher budget will not help them; a higher temperature may",
    "unparsed": "have no answer that can be read. Look at them, and check the model's 'format'",
    "too_long": "do not fit the model's context. Raise 'context' if the model allows it",
    "cut_answer": "did not end within their limit. They are counted as truncated, and "
    "left out of accuracies and drops. Look at them, and check the model's 'format'",
    "missing": "are missing: the server refused them or sent nothing. Their notes say why, and a "
    "rerun asks again for those that got no reply",
    "unscored": "have an answer on which the scorer returned None. They are counted as missing, "
    "and left out of accuracies and drops",
    "no_trace": "have no trace. Check the model's 'format' and 'template_args'",
    "hidden_trace": "come from an API that hid or summarised the reasoning. Their answers count, "
    "and every measure of the trace counts them as missing",
    "other_sampling": "were not sampled as the config says: the server refused a setting, and its "
    "own default applied. 'refused_settings' in responses/ names it",
}
# What a recorded file's faults need in place of the above: no setting of this run made them.
_IN_A_FILE = {
    "looping": "repeat themselves",
    "no_trace": "have no trace. Check the model's 'format', and the file's columns",
}
_BUDGET = {
    "recorded": "Only generating them again with a higher budget can mend a recorded file",
    "chat": "Raise sampling.max_tokens, which asks a chat API for every reply again",
    "continues": "Raise sampling.max_tokens: only the cut replies are continued",
}
_ACCURACIES = ("accuracy", "accuracy_finished", "accuracy_parsed")


def _origin(findings: Findings, model: str) -> str:
    engine = next((it.engine for it in findings.models if it.name == model), "")
    return engine if engine == "recorded" else "chat" if engine in MESSAGE_APIS else "continues"


def _faults(findings: Findings, fault: str) -> Iterator[Caution]:
    """Models share a line only if the same advice fits them."""
    by_advice = defaultdict(list)
    for it in findings.quality:
        origin = _origin(findings, it.model)
        advice = (_FAULTS | _IN_A_FILE if origin == "recorded" else _FAULTS)[fault]
        by_advice[advice.format(budget=_BUDGET[origin])].append(it)
    for advice, quality in by_advice.items():
        yield from _lines(quality, fault, advice)


def _lines(quality: Sequence[Quality], fault: str, advice: str) -> Iterator[Caution]:
    """One line for each model, worst place first. Forced answers are taken together."""
    tallies: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    kinds: dict[tuple[str, str], list[Quality]] = defaultdict(list)
    for it in sorted(quality, key=lambda it: -getattr(it, fault)):
        # A forced answer is counted as truncated if its source was, which is said already.
        # Nor would a higher budget reach one that did not end.
        is_forced = it.is_edit and it.condition not in ROLLOUTS
        if not (fault == "truncated" and (is_forced or it.cut_answer == it.truncated > 0)):
            what = "forced answers" if is_forced else f"{it.condition} responses"
            place = it.model, f"{what} on {it.dataset}"
            tallies[place].update(k=getattr(it, fault), n=it.n)
            kinds[place] += [it] if getattr(it, fault) else []
    shares = {place: tally["k"] / tally["n"] for place, tally in sorted(tallies.items())}
    least = 0 if fault in ("other_sampling", "cut_answer") else _NOTABLE_SHARE
    show = "truncated" if fault == "cut_answer" else fault
    notable = sorted(
        (it for it in shares if shares[it] and shares[it] >= least), key=lambda it: -shares[it]
    )
    models = sorted({model for model, _ in notable})

    def counted(place: tuple[str, str]) -> str:
        return f"{tallies[place]['k']} of {tallies[place]['n']} {place[1]}"

    def links(places: Sequence[tuple[str, str]], *columns: str) -> list[Link]:
        own = [it for place in places for it in kinds[place]]
        ids = [kind_id(it.model, it.dataset, it.condition) for it in own]
        labels = [" ".join(getattr(it, name) for name in columns) for it in own]
        return [*map(Link, ids, repeat(show), labels)] if own[1:] else [Link(ids[0], show)]

    if len(models) > _MOST_MODELS_APART:
        listed = some((f"{counted(it)} from {it[0]}" for it in notable), 3)
        text = f"{len(models)} models: {listed} {advice}."
        yield Caution(text, links(notable[:3], "model", "dataset", "condition"))
        return
    for model in models:
        own = [it for it in notable if it[0] == model]
        text = f"{model}: {some(map(counted, own), 4)} {advice}."
        yield Caution(text, links(own[:4], "dataset", "condition"))


def _unsettled_accuracies(estimates: Sequence[Estimate]) -> Iterator[Caution]:
    """Studies share responses, so each place counts once."""
    found = {replace(it.key, study=""): it for it in estimates if it.key.metric in _ACCURACIES}
    spreads = []
    for key, whole in found.items():
        if key.metric == "accuracy" and POOLED not in (key.language, key.dataset):
            three = [found.get(replace(key, metric=it)) for it in _ACCURACIES]
            values = [it.value if it else None for it in three]
            known = [it for it in values if it is not None]
            if known and max(known) - min(known) > _NOTABLE_SHARE:
                spreads.append((max(known) - min(known), whole, values))
    if spreads:
        _, whole, values = max(spreads, key=lambda it: it[0])
        key, (of_all, finished, parsed) = whole.key, map(number, values)
        place = ", ".join(filter(None, (key.language, key.condition, key.versus, key.variant)))
        models = some(sorted({it.key.model for _, it, _ in spreads}), 3)
        others = f" They differ by over {_NOTABLE_SHARE} in {len(spreads)} cells, of {models}."
        yield Caution(
            f"This run cannot tell the accuracy of {key.model} on {key.dataset} ({place}): it is "
            f"{of_all} on all responses, {finished} on those that finished and {parsed} on those "
            f"with an answer.{others * (len(spreads) > 1)}",
            [Link(whole.id)],
        )


def _single_items(quality: Sequence[Quality]) -> Iterator[Caution]:
    if datasets := sorted({it.dataset for it in quality if it.items == 1}):
        yield Caution(
            f"Only one item was asked of {some(datasets)}, so no number says more than that item "
            "does. Add items, or raise n where it is set."
        )


def _empty_studies(
    estimates: Sequence[Estimate], studies: Sequence[Study[Any]]
) -> Iterator[Caution]:
    """Such a study has no sentence among the findings, and would be overlooked."""
    empty = defaultdict(list)
    for study in studies:
        has_value: dict[str, bool] = defaultdict(bool)
        for view in (it for it in study.views if it.headline):
            for it in shown_in(study.name, view, estimates):
                has_value[it.key.model] |= it.value is not None
        for model in (it for it in has_value if it and not has_value[it]):
            empty[model].append(study.name)
    for model, names in sorted(empty.items()):
        yield Caution(
            f"{model}: nothing could be measured in {', '.join(names)}. The counts in "
            "estimates.csv, and 'note' in responses/, say what was left out."
        )


def warnings_of(findings: Findings, studies: Sequence[Study[Any]]) -> Iterator[Caution]:
    if findings.unfinished:
        yield Caution(
            f"This run is incomplete. Missing: {some(findings.unfinished, 20)}. "
            "See the logs folder, and run again."
        )
    yield from _faults(findings, "truncated")
    yield from _empty_studies(findings.estimates, studies)
    yield from _single_items(findings.quality)
    for study in studies:
        own = [it for it in findings.estimates if it.key.study == study.name]
        yield from (Caution(it) if isinstance(it, str) else it for it in study.warnings(own))
    for fault in (it for it in _FAULTS if it != "truncated"):
        yield from _faults(findings, fault)
    yield from _unsettled_accuracies(findings.estimates)
    yield from map(Caution, findings.notes)
