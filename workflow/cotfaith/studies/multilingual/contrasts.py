"""The paper's claims on compliance and accuracy, each tested on the same items."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from cotfaith.kit.cells import Pair, Results, pair_up
from cotfaith.kit.counterparts import against_counterparts, matched_cells
from cotfaith.kit.language_families import FamilySettings
from cotfaith.kit.measures import is_right
from cotfaith.records import POOLED, Comparison
from cotfaith.studies.multilingual.compliance import share

COMPLIANCE, AGAINST_ENGLISH = "compliance_sentence", "accuracy_against_english"


def prefixed_against_instructed(results: Results[FamilySettings]) -> Iterator[Comparison]:
    sides = "prefixed", "instructed"
    for pairs in matched_cells(
        results, pair_up(results.having("instructed"), results.having("prefixed"))
    ):
        cell = pairs.where(versus="instructed")
        yield from against_counterparts(cell, "accuracy", *sides, is_right)
        rated = cell.where(rater=results.config.identifier)
        yield from against_counterparts(rated, COMPLIANCE, *sides, partial(share, unit="sentences"))


def english_against_others(
    results: Results[FamilySettings], condition: str
) -> Iterator[Comparison]:
    english = [it for it in results.having(condition) if it.language == "en"]
    others = [it for it in results.having(condition) if it.language != "en"]
    for cell in matched_cells(results, pair_up(english, others, ignoring="language")):
        name = "other languages" if cell.key.language == POOLED else cell.key.language
        turned = replace(cell, units=[Pair(it.after, it.before) for it in cell.units])
        yield from against_counterparts(turned, AGAINST_ENGLISH, "en", name, is_right)
