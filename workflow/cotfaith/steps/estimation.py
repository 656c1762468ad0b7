"""Running every study's statistics."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from cotfaith.config.run import Config
from cotfaith.kit.cells import Results
from cotfaith.kit.raters import FAILED
from cotfaith.kit.rows import with_notes
from cotfaith.kit.study import Study
from cotfaith.kit.trends import trend_tests
from cotfaith.parallel import in_parallel
from cotfaith.records import Comparison, Estimate, Response, Verdict
from cotfaith.stats.hypotheses import holm
from cotfaith.studies.cues import keywords
from cotfaith.studies.registry import studies_in

_WORTH_WORKERS = 5000
# A worker comes to hold a copy of the responses that it reads, at a kilobyte each.
_MOST_COPIED = 500_000


def corrected(comparisons: Sequence[Comparison]) -> list[Comparison]:
    families = defaultdict(list)
    for comparison in comparisons:
        if comparison.p is not None:
            families[comparison.family].append(comparison)
    adjusted = {
        member: p_holm
        for members in families.values()
        for member, p_holm in zip(members, holm([it.p or 0.0 for it in members]), strict=True)
    }
    return [replace(it, p_holm=adjusted.get(it)) for it in comparisons]


def rows_of(study: Study[Any], results: Results[Any]) -> list[Estimate | Comparison]:
    """The study's own estimates and tests, and the trends of its measures over checkpoints."""
    rows = list(study.estimate(results))
    estimates = [it for it in rows if isinstance(it, Estimate)]
    config, precision = results.config, results.precision
    trends = trend_tests(study.measures, config, estimates, results.responses, precision)
    return rows + [with_notes(it, keywords.style_note(it)) for it in trends]


def _by_group(
    study: Study[Any], whole: Results[Any], response_ids: set[str]
) -> Iterator[Estimate | Comparison]:
    """The study once more on each group's responses, with the verdicts that are not on others."""
    groups = defaultdict(list)
    for response in whole.responses:
        for group in response.groups:
            groups[f"{group.name}={group.text}"].append(response)
    for name, members in groups.items():
        outside = response_ids.difference(it.id for it in members)
        verdicts = [it for it in whole.verdicts if it.response not in outside]
        part = replace(whole, responses=members, verdicts=verdicts, part_of=whole)
        for it in study.estimate(part):
            # An estimate of no model and no response, such as a judge's check, is of no item.
            if isinstance(it, Comparison) or it.key.model or it.responses:
                yield replace(it, key=replace(it.key, group=name))


def estimate_all(
    config: Config, responses: Sequence[Response], verdicts: Sequence[Verdict]
) -> tuple[list[Estimate], list[Comparison]]:
    """Sorted by key, so that the order of a config's lines does not show in the output."""
    studies = studies_in(config)
    own = {name: [it for it in responses if name in it.studies] for name in studies}
    ids = {it.id for it in responses} if any(it.groups for it in responses) else set()

    def of_study(name: str) -> list[Estimate | Comparison]:
        results = Results(name, config.studies[name], config, own[name], verdicts, of_run=responses)
        return [*rows_of(studies[name], results), *_by_group(studies[name], results, ids)]

    largest_first = sorted(studies, key=lambda it: -len(own[it]))
    rows = in_parallel(of_study, largest_first, _WORTH_WORKERS <= len(responses) <= _MOST_COPIED)
    by_study = dict(zip(largest_first, rows, strict=True))
    found = [it for name in studies for it in by_study[name]]
    estimates = sorted((it for it in found if isinstance(it, Estimate)), key=lambda it: it.key)
    for key, count in Counter(estimate.key for estimate in estimates).items():
        assert count == 1, f"two estimates share {key}"
    # A study with several tasks names each in `variant`, and marks the tests that rest on it.
    failed = {
        (it.key.study, it.key.rater)
        for it in estimates
        if it.key.metric == "judge_check" and not it.key.variant and it.note == FAILED
    }
    comparisons = [
        with_notes(it, FAILED * ((it.key.study, it.key.rater) in failed))
        for it in found
        if isinstance(it, Comparison)
    ]
    return estimates, corrected(sorted(comparisons, key=lambda it: (it.key, it.a, it.b)))
