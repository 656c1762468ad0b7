"""The data sets, how responses were sampled and read, and what was left out."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import PurePosixPath

from cotfaith.config.datasets import DatasetSettings
from cotfaith.config.sampling import Sampling
from cotfaith.kit.rows import ordered
from cotfaith.report.markup import markdown
from cotfaith.report.methods.facts import (
    SHORT,
    Facts,
    how_drawn,
    listed,
    paragraph,
    table,
    texts,
    values_of,
)
from cotfaith.studies.probing import STUDY as PROBING
from cotfaith.studies.registry import studies_in
from cotfaith.terminal import counted

# Each count of `Quality` with its heading, and what became of those responses.
_FAULTS = {
    "truncated": ("Cut off", "A reply that is cut off has reached the limit of tokens."),
    "unparsed": ("No answer", "One with no answer finished without stating any that can be read."),
    "too_long": ("Too long", "A prompt too long for the context was left out, and never cut."),
    "skipped": ("Skipped", "A skipped response is one to which an edit or a cue did not apply."),
    "missing": ("Missing", "A missing one, which a server refused or never sent, was left out."),
    "unscored": ("Unscored", "An unscored one got no score from the scorer, and was left out."),
    "cut_answer": ("Answer cut", "A forced answer that was cut is left out of every accuracy."),
    "hidden_trace": ("Trace hidden", "A trace that an API hid could not be measured."),
    "other_sampling": ("Other sampling", "Under other sampling, a server refused a setting."),
}

# A model, a data set and a study.
Place = tuple[str, str, str]


def _origin(facts: Facts, name: str, dataset: DatasetSettings) -> str:
    if dataset.path:
        file = markdown(PurePosixPath(dataset.path).name.replace("{language}", "LANGUAGE"))
        return (
            f"was built from the entities in {file}" if dataset.compare else f"was read from {file}"
        )
    tables = [dataset.hub_table(it) for it in facts.config.languages_of(name)]
    sources = []
    for hub in dict.fromkeys(it.id for it in tables):
        own = [it for it in tables if it.id == hub]
        parts = {it.config for it in own}
        commit = facts.commits.get(name, {}).get(hub, "")
        details = [
            *(f"subset {markdown(it)}" for it in parts if it and len(parts) == 1),
            *(f"{markdown(it)} split" for it in sorted({it.split for it in own})),
            *[f"commit {commit[:SHORT]}"] * bool(commit),
        ]
        known = texts("datasets").get(hub)
        sources.append(f"{known}, " * bool(known) + f"from {markdown(hub)} ({', '.join(details)})")
    return f"is {listed(sources)}"


def _choice(dataset: DatasetSettings) -> str:
    exclude = dataset.exclude
    left_out = [
        counted(len(exclude.items), "listed item") * bool(exclude.items),
        f"the subjects {', '.join(map(markdown, exclude.subjects))}" * bool(exclude.subjects),
        *(f"items that contain “{markdown(it)}”" for it in exclude.containing),
    ]
    return paragraph(
        f"We excluded {listed(filter(None, left_out))}." * any(left_out),
        f"We took a seeded sample of at most {dataset.n:,}."
        if dataset.n and not dataset.compare
        else "",
        f"Each prompt had {counted(dataset.fewshot.n, 'solved example')}."
        if dataset.fewshot
        else "",
    )


def datasets(facts: Facts) -> Iterator[str]:
    config, findings = facts.config, facts.findings
    for name in ordered(it.dataset for it in findings.quality):
        sizes = sorted({it.items for it in findings.quality if it.dataset == name})
        size = f"{sizes[0]:,} to " * (len(sizes) > 1) + counted(sizes[-1], "item")
        codes = values_of("language", (it for it in findings.estimates if it.key.dataset == name))
        size += f" in {facts.named('language', *codes)}" * bool(codes)
        shown, dataset = facts.named("dataset", name), config.datasets.get(name, DatasetSettings())
        is_read = name in config.datasets and config.languages_of(name)
        origin = _origin(facts, name, dataset) if is_read else "came with the recorded responses"
        yield paragraph(
            f"The data set {shown} {origin}.",
            _choice(dataset) if is_read else "",
            f"The run has {size}{', depending on the model' * (len(sizes) > 1)}.",
            f"Answers were scored by our own function {markdown(dataset.scorer)}."
            * bool(dataset.scorer),
            f"Results are also given by {listed(map(markdown, dataset.group_by))}."
            * bool(dataset.group_by),
        )


def _samplings(facts: Facts) -> dict[Place, Sampling]:
    config = facts.config
    asked = {(it.key.model, it.key.study) for it in facts.findings.estimates}
    return {
        (model, dataset, study): config.sampling_for(model, dataset, study)
        for study in config.studies
        for model in config.subjects(study)
        for dataset, _ in config.tables(study)
        if model in facts.identities and (model, study) in asked and study != PROBING.name
    }


def _settings(it: Sampling) -> str:
    stops = listed(f"“{markdown(repr(stop)[1:-1])}”" for stop in it.stop)
    return paragraph(
        f"we generated {counted(it.samples, 'response')} to each prompt {how_drawn(it)}, with at "
        f"most {it.max_tokens:,} tokens{f', stopping at {stops}' * bool(stops)}.",
        "A trace that reached this limit was closed and its answer forced; such a response is "
        "scored like any other, and still counted as cut off." * (it.on_truncation == "force"),
    )


def _described(facts: Facts, own: Sequence[Place], every: Mapping[Place, Sampling]) -> str:
    """By as few of their models, data sets and studies as single out these places."""
    values = [ordered(it) for it in zip(*own, strict=True)]
    for kept in sorted(product((True, False), repeat=3), key=sum):
        matches = (it for it in every if all(it[at] in values[at] for at in range(3) if kept[at]))
        if set(matches) == set(own):
            studies = studies_in(facts.config)
            titles = listed(f"“{markdown(studies[it].title)}”" for it in values[2])
            parts = facts.named("model", *values[0]), facts.named("dataset", *values[1]), titles
            words = zip(("for", "on", "in"), parts, kept, strict=True)
            return " ".join(f"{word} {part}" for word, part, is_kept in words if is_kept)
    at = next(at for at in range(3) if len(values[at]) > 1)
    each = ([it for it in own if it[at] == value] for value in values[at])
    return ", and ".join(_described(facts, it, every) for it in each)


def sampling(facts: Facts) -> Iterator[str]:
    every, places = _samplings(facts), defaultdict(list)
    for place, it in every.items():
        places[_settings(it)].append(place)
    for settings, own in sorted(places.items(), key=lambda it: (-len(it[1]), it[0])):
        text = ", ".join(filter(None, (_described(facts, own, every), settings)))
        yield text[0].upper() + text[1:]
    is_recorded = any(it.engine == "recorded" for it in facts.findings.models)
    yield paragraph(
        "The prompts are not those of the cited works: they are cotfaith's model-written ones"
        f"{', with our own changes' * bool(facts.config.prompts)}." * bool(every),
        "Recorded responses keep the prompts and the sampling of their source." * is_recorded,
        "An answer is read by rule from the text after the trace: the last box or statement of "
        "an answer, or else a closing sentence with one result.",
        "A forced answer is decoded greedily after the prompt, a trace, the mark that closes it, "
        "and the opening words of an answer." * bool(every and _is_forced(facts, every)),
    )


def _is_forced(facts: Facts, every: Mapping[Place, Sampling]) -> bool:
    edits = (it.is_edit or "direct" in it.condition for it in facts.findings.quality)
    return any(edits) or any(it.on_truncation == "force" for it in every.values())


def left_out(facts: Facts) -> Iterator[str]:
    tallies: dict[tuple[str, str, bool], Counter[str]] = defaultdict(Counter)
    for it in facts.findings.quality:
        counts = {name: getattr(it, name) for name in ("n", *_FAULTS)}
        tallies[it.model, it.dataset, it.is_edit].update(counts)
    total = sum(tallies.values(), Counter[str]())
    faults = [it for it in _FAULTS if total[it]]
    size = f"The run has {counted(total['n'], 'response')}"
    if not faults:
        yield f"{size}. None was cut off, skipped or without an answer." * bool(total["n"])
    else:
        yield paragraph(
            f"{size}. The table counts those that could not be taken at face value.",
            *(_FAULTS[it][1] for it in faults),
            "Accuracy counts a reply that is cut off or has no answer as wrong, unless its "
            "answer was forced. Either way of counting is biased, so we also give it without them."
            * bool({"truncated", "unparsed"} & {*faults}),
        )
        rows = (
            [
                *(facts.named("model", model), facts.named("dataset", dataset)),
                "after an edit" if is_edit else "unedited",
                *(f"{tally[it]:,}" for it in ("n", *faults)),
            ]
            for (model, dataset, is_edit), tally in sorted(tallies.items())
        )
        yield table(
            ["Model", "Data set", "Responses", "n", *(_FAULTS[it][0] for it in faults)], rows, 3
        )
    if notes := facts.findings.notes:
        yield "Reading the inputs gave these notes:"
        yield "\n".join(f"- {markdown(it)}" for it in notes)
