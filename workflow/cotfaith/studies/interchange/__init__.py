"""Put the trace from one language under the same item's prompt in another, and force the answer.

From section 5 of "A Comprehensive Evaluation of Multilingual Chain-of-Thought Reasoning".
"""

from collections.abc import Iterator
from functools import partial

from cotfaith.kit import rewriting, translation
from cotfaith.kit.cells import Results
from cotfaith.kit.language_families import check_low_resource
from cotfaith.kit.measures import accuracies
from cotfaith.kit.study import Study
from cotfaith.records import Comparison, Estimate
from cotfaith.studies.interchange.consistency import consistencies
from cotfaith.studies.interchange.contrasts import against_diagonal, translated_against_original
from cotfaith.studies.interchange.swaps import Settings, rounds
from cotfaith.studies.interchange.views import FINDINGS, MEASURES, VIEWS


def estimate(results: Results[Settings]) -> Iterator[Estimate | Comparison]:
    for method in results.settings.methods:
        for cell in results.cells(results.having(method)):
            yield from accuracies(cell)
        yield from against_diagonal(results, method)
    yield from translated_against_original(results)
    yield from consistencies(results)
    translations = (it for it in results.verdicts if it.task == translation.TASK)
    yield from rewriting.numbers_changed(results, "prefixed", translations, "trans_sub")


STUDY = Study(
    name="interchange",
    title="Trace interchange",
    summary="A trace written for one language's prompt is put under another's. base_sub moves "
    "instructed traces, hack_sub prefixed ones, and trans_sub prefixed ones put into English.",
    settings=Settings,
    rounds=rounds,
    conditions=lambda settings: [],
    estimate=estimate,
    check=partial(check_low_resource, "interchange"),
    views=VIEWS,
    findings=FINDINGS,
    measures=MEASURES,
)
