"""What holds for every judge task: judges are tested, and raters are compared with each other."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import permutations
from typing import Any

from cotfaith.config.run import Config
from cotfaith.config.tasks import FALSE, RULE_RATERS, TRUE
from cotfaith.kit.assistants import Assistant, judge_case, list_steps
from cotfaith.kit.cautions import Caution, Link
from cotfaith.kit.cells import Cell, Results
from cotfaith.kit.disagreements import disagreeing
from cotfaith.kit.scope import Scope
from cotfaith.kit.study import Review
from cotfaith.kit.views import View
from cotfaith.records import POOLED, Case, Estimate, Key, NamedText, Response, Verdict
from cotfaith.stats import agreement, estimators
from cotfaith.stats.estimators import Measured, Precision

PASS_MARK = 0.9
FAILED = "this judge failed its check"
ONLY_FLAGGED = "people are shown only the steps that a judge flagged"
_HIGH_DISAGREEMENT = 0.1
_MOST_CHECKS = 24

Holds = Callable[[str], bool]


def first_judge(config: Config, study: str) -> str:
    """The one that decides where one must: the first that the study lists, or else by name."""
    return (config.studies[study].judges or config.judges_of(study))[0]


def _check_id(task: str, index: int) -> str:
    return f"check:{task}:{index}"


def _rate_check(case: Case, judge: Assistant) -> list[Verdict]:
    if not judge.config.tasks[case.task].lists_steps:
        return judge_case(case, judge)
    each = list_steps(judge, case, case.task, case.named_texts)
    listed = " ".join(str(it.step) for it in each if it.label == TRUE)
    return [replace(each[0], step=None, label=each[0].label and listed)]


def judge_check(*tasks: str) -> Review:
    """The round in which each judge labels the clear cases of `tasks`."""

    def plan(scope: Scope[Any]) -> Iterator[Case]:
        for task in tasks:
            for index, check in enumerate(scope.config.tasks[task].checks):
                texts = tuple(NamedText(*it) for it in check.texts.items())
                yield Case(_check_id(task, index), scope.study, task, texts)

    most = _MOST_CHECKS * len(tasks)
    return Review("check_judges", "verdicts", plan, _rate_check, most=most, per_subject=False)


def labels_by_rater(results: Results[Any], task: str) -> dict[str, dict[str, str]]:
    """By rater and response. A rater who was asked and gave no label at all is still listed."""
    own = {response.id for response in results.responses}
    labels: dict[str, dict[str, str]] = {it: {} for it in results.config.judges_of(results.study)}
    for it in results.verdicts:
        if it.task == task and it.response in own:
            given = labels.setdefault(it.rater, {})
            if it.label is not None:
                given[it.response] = it.label
    return dict(sorted(labels.items()))


def people_in(results: Results[Any]) -> set[str]:
    """The raters all of whose labels are known to be a person's."""
    verdicts = results.whole.verdicts
    return {it.rater for it in verdicts} - {it.rater for it in verdicts if not it.by_person}


def check_scores(results: Results[Any], task: str, variant: str = "") -> list[Estimate]:
    """A clear case that gets no label is not passed."""
    checks, scores = results.config.tasks[task].checks, []
    for judge in results.config.judges_of(results.study):
        given = {it.response: it.label for it in results.verdicts if it.rater == judge}
        if _check_id(task, 0) not in given:
            continue  # its job failed
        labels = [given.get(_check_id(task, index)) for index in range(len(checks))]
        right = [
            [results.config.tasks[task].passes(*it)] for it in zip(labels, checks, strict=True)
        ]
        score = estimators.rate(right, results.precision)
        cell: Cell[Response] = Cell(
            Key(results.study, variant=variant, rater=judge), [], results.precision
        )
        estimate = cell.estimate("judge_check", score, missing=labels.count(None))
        scores.append(
            estimate if (score.value or 0) >= PASS_MARK else replace(estimate, note=FAILED)
        )
    return scores


def _measures(
    clusters: Sequence[Sequence[tuple[str, str]]],
    categories: Sequence[str],
    precision: Precision,
    is_first: bool,
    has_reference: bool,
) -> Iterator[tuple[str, Measured]]:
    def share(among: Callable[[str, str], bool]) -> Measured:
        kept = ([a == b for a, b in cluster if among(a, b)] for cluster in clusters)
        return estimators.rate(list(filter(None, kept)), precision)

    if is_first:
        yield "agreement", share(lambda a, b: True)
        yield "kappa", agreement.kappa(clusters, categories, precision)
        yield "ac1", agreement.ac1(clusters, categories, precision)
    if has_reference and TRUE in categories:
        yield "precision", share(lambda a, b: a == TRUE)
        yield "recall", share(lambda a, b: b == TRUE)
        yield "f1", agreement.f1(clusters, TRUE, precision)


def _step_labels(
    results: Results[Any], task: str, holds: Holds | None
) -> dict[str, dict[str, dict[int | None, str]]]:
    """By rater, by what was rated, and by step."""
    labels: dict[str, dict[str, dict[int | None, str]]] = defaultdict(lambda: defaultdict(dict))
    for it in results.verdicts:
        if it.task == task and it.label is not None:
            label = (TRUE if holds(it.label) else FALSE) if holds else it.label
            labels[it.rater][it.response][it.step] = label
    return {rater: dict(labels[rater]) for rater in sorted(labels)}


def agreement_on(
    results: Results[Any], task: str, key: Key, rated: Sequence[str], holds: Holds | None = None
) -> Iterator[Estimate]:
    """Between each two raters of the responses or items `rated`, step by step if they have steps.

    `versus` is the reference. Only a person's labels are taken as one. With `holds`, the raters
    are compared on whether that is true of their labels.
    """
    automatic = {*RULE_RATERS, *results.config.judges}
    settings, precision, people = results.config.tasks[task], results.precision, people_in(results)
    labels, responses = _step_labels(results, task, holds), {it.id: it for it in results.responses}
    categories = (TRUE, FALSE) if holds else settings.labels
    for rater, versus in permutations(labels, 2):
        mine, theirs = labels[rater], labels[versus]
        clusters = {
            id_: [(a, theirs[id_][step]) for step, a in mine[id_].items() if step in theirs[id_]]
            for id_ in rated
            if id_ in mine and id_ in theirs
        }
        clusters = {id_: pairs for id_, pairs in clusters.items() if pairs}
        if not clusters:
            continue
        units = [responses[id_] for id_ in clusters if id_ in responses]
        by_item: dict[object, list[tuple[str, str]]] = defaultdict(list)
        for id_, pairs in clusters.items():
            it = responses.get(id_)
            by_item[(it.dataset, it.item) if it else id_] += pairs
        shared = Cell(replace(key, rater=rater, versus=versus), units, precision)
        is_first = (rater not in automatic, rater) < (versus not in automatic, versus)
        is_partial = settings.per_step and not automatic >= {rater, versus}
        for metric, found in _measures(
            list(by_item.values()), categories, precision, is_first, versus in people
        ):
            estimate = shared.estimate(metric, found, missing=len(rated) - len(clusters))
            is_biased = is_partial and metric != "precision"
            yield replace(estimate, note=ONLY_FLAGGED) if is_biased else estimate


def rater_agreement(
    results: Results[Any],
    task: str,
    rated: Sequence[Response],
    variant: str = "",
    holds: Holds | None = None,
) -> Iterator[Estimate]:
    """Between each two raters of `rated`, for each model and for all."""
    by_model = defaultdict(list)
    for response in rated:
        by_model[response.model].append(response)
    groups = {**by_model, POOLED: list(rated)} if len(by_model) > 1 else by_model
    for model, responses in groups.items():
        key = Key(results.study, "", model, POOLED, POOLED, responses[0].condition, variant=variant)
        yield from agreement_on(results, task, key, [it.id for it in responses], holds)


def rater_warnings(estimates: Sequence[Estimate]) -> Iterator[str | Caution]:
    failures = defaultdict(list)
    for it in estimates:
        if it.key.metric == "judge_check" and it.note == FAILED:
            task = f" for {it.key.variant}" if it.key.variant else ""
            failures[it.key.rater, it.key.study].append(f"{it.k} of {it.n}{task}")
    for (judge, study), scores in failures.items():
        yield (
            f"The judge {judge} failed its check in {study}. Of the clear cases it got right only "
            f"{', '.join(scores)}. Do not use its rates; choose a stronger judge."
        )
    for it in estimates:
        key, task = it.key, f" of {it.key.variant}" if it.key.variant else ""
        is_of_rule = key.rater in RULE_RATERS or key.versus in RULE_RATERS
        differing = it.n - (it.k or 0) if key.metric == "agreement" and not is_of_rule else 0
        if key.model != POOLED and not it.note and differing > _HIGH_DISAGREEMENT * it.n:
            cases = f"cases{task} for" if task else "traces of"
            yield Caution(
                f"{key.rater} and {key.versus} disagree on {differing} of {it.n} {cases} "
                f"{key.model}. Read tables/disagreements.csv, and label a sample yourself with "
                "`cotfaith label`.",
                [Link(it.id, disagreeing(key.rater, key.versus))],
            )


RATER_VIEWS = [
    View(
        "judge_check",
        "How the judges did on clear cases",
        f"The share labelled rightly. A judge passes at {PASS_MARK:.0%}. Passing shows that it "
        "understands the task, not that it is right on hard traces.",
        metrics=("judge_check",),
        across="metric",
        series="rater",
        shape="table",
        headline=True,
    ),
    View(
        "raters",
        "Agreement between raters",
        "κ is low whenever one label is rare, and AC1 is not. Precision, recall and F1 take the "
        "second rater's labels as the truth.",
        metrics=("agreement", "kappa", "ac1", "precision", "recall", "f1"),
        across="metric",
        series="versus",
        shape="table",
    ),
]
