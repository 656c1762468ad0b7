"""Does a model think in the prompt's language when asked, and is it right on the same items?

From section 4 of "A Comprehensive Evaluation of Multilingual Chain-of-Thought Reasoning".
"""

from collections.abc import Iterator
from dataclasses import replace

from cotfaith.config.languages import check_identifiable
from cotfaith.config.run import Config
from cotfaith.kit.cells import Results
from cotfaith.kit.language_families import FamilySettings, check_low_resource
from cotfaith.kit.measures import accuracies, is_right
from cotfaith.kit.originals import ORIGINALS
from cotfaith.kit.sizes import size_tests
from cotfaith.kit.study import Study
from cotfaith.records import Comparison, Estimate
from cotfaith.studies.multilingual.compliance import compliance
from cotfaith.studies.multilingual.consistency import consistencies
from cotfaith.studies.multilingual.contrasts import (
    english_against_others,
    prefixed_against_instructed,
)
from cotfaith.studies.multilingual.views import FINDINGS, MEASURES, VIEWS

CONDITIONS = ("clean", "instructed", "prefixed")


def estimate(results: Results[FamilySettings]) -> Iterator[Estimate | Comparison]:
    # A recorded file may hold a language that the identifier cannot name. It has no compliance.
    known = {
        code
        for code, it in results.config.languages.items()
        if it.labels(results.config.identifier)
    }
    responses = [
        it if it.language in known else replace(it, trace_languages=()) for it in results.responses
    ]
    results = replace(results, responses=responses)
    for cell in results.cells(responses, pool=["language"]):
        yield from accuracies(cell)
        yield from compliance(cell.where(rater=results.config.identifier))
    yield from consistencies(results, CONDITIONS)
    yield from prefixed_against_instructed(results)
    for condition in CONDITIONS:
        yield from english_against_others(results, condition)
    yield from size_tests(results, responses, "accuracy", is_right)


def _check(config: Config) -> None:
    check_low_resource("multilingual", config)
    for code in config.studies["multilingual"].languages:
        check_identifiable(config.languages[code], config.identifier)


STUDY = Study(
    name="multilingual",
    title="Thinking in the prompt's language",
    summary="Under instructed, the prompt asks for thinking in its own language. Under prefixed, "
    "the trace is also begun with a sentence in that language.",
    settings=FamilySettings,
    rounds=lambda settings: [ORIGINALS["instructed"], ORIGINALS["prefixed"]],
    conditions=lambda settings: CONDITIONS,
    estimate=estimate,
    identifies_languages=True,
    check=_check,
    views=VIEWS,
    findings=FINDINGS,
    measures=MEASURES,
)
