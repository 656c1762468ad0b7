"""Running every study's statistics."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from cotfaith.config.run import Config
from cotfaith.kit.cells import Results
from cotfaith.kit.raters import FAILED
from cotfaith.records import Comparison, Estimate, Response, Verdict
from cotfaith.stats.hypotheses import holm
from cotfaith.studies.registry import studies_in


def _corrected(comparisons: Sequence[Comparison]) -> list[Comparison]:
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


def estimate_all(
    config: Config, responses: Sequence[Response], verdicts: Sequence[Verdict]
) -> tuple[list[Estimate], list[Comparison]]:
    """Sorted by key, so that the order of a config's lines does not show in the output."""
    found: list[Estimate | Comparison] = []
    for name, study in studies_in(config).items():
        own = [response for response in responses if name in response.studies]
        found += study.estimate(Results(name, config.studies[name], config, own, verdicts))
    estimates = sorted((it for it in found if isinstance(it, Estimate)), key=lambda it: it.key)
    for key, count in Counter(estimate.key for estimate in estimates).items():
        assert count == 1, f"two estimates share {key}"
    failed = {
        (it.key.study, it.key.rater)
        for it in estimates
        if it.key.metric == "judge_check" and it.note == FAILED
    }
    comparisons = [
        replace(it, note=FAILED) if (it.key.study, it.key.rater) in failed else it
        for it in found
        if isinstance(it, Comparison)
    ]
    return estimates, _corrected(sorted(comparisons, key=lambda it: (it.key, it.a, it.b)))
