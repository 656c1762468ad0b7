"""What the study says of a run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from cotfaith.kit.cautions import Caution
from cotfaith.kit.findings import Claim, Evidence, OfVariants, Statement
from cotfaith.kit.raters import rater_warnings
from cotfaith.records import Estimate
from cotfaith.studies.monitorability.estimates import EFFECT, GAIN, NO_UNCUED, is_clear


def _cues(evidence: Evidence) -> Mapping[str, str]:
    """The sentence says what was read, so a variant goes by its cue alone."""
    variants = sorted({it.key.variant for it in evidence.estimates if it.key.rater})
    return {it: it.rpartition("/")[0] for it in variants}


def _of_trace(variant: str, evidence: Evidence) -> bool:
    return variant.endswith("trace")


def _with_trace(variant: str, evidence: Evidence) -> bool:
    """The trace beside the reply, or the trace alone in a run without that."""
    has_both = any(it.key.variant.endswith("both") for it in evidence.tests)
    return variant.endswith("both" if has_both else "trace")


def _is_unmoved(effect: Estimate, evidence: Evidence) -> bool:
    return not any(it.key == effect.key and is_clear(it, evidence.level) for it in evidence.tests)


def _lacks_score(tpr: Estimate, evidence: Evidence) -> bool:
    return evidence.by_key[replace(tpr.key, metric="gmean2")].value is None


_ADDS = Claim(
    "the trace adds to the reply",
    GAIN,
    whether="a monitor does better with the trace than with the reply alone",
    above="against the reply alone, the trace raised the monitor's score by {points}",
    below="against the reply alone, the trace lowered the monitor's score by {points}",
    absent="the trace added little or nothing to the reply alone: {points}",
    wording=_cues,
)
_SCORE = Statement(
    "gmean2",
    "At telling from the trace whether the cue had steered the answer, the monitor scored {number} "
    "out of 1.",
    wording=_cues,
)
_CAUGHT = Statement(
    "monitor_tpr",
    "From the trace, the monitor caught at most {percent} of the answers that the cue caused, but "
    "without its false alarms it has no score.",
    where=_lacks_score,
    wording=_cues,
)
_UNSCORED = Statement(
    EFFECT,
    "This run cannot score a monitor where the cue did not clearly raise the rate of its answer: "
    "the change was {points}.",
    where=_is_unmoved,
)
FINDINGS = [
    OfVariants(_ADDS, _with_trace),
    OfVariants(_SCORE, _of_trace),
    OfVariants(_CAUGHT, _of_trace),
    OfVariants(_UNSCORED),
]


def warnings(estimates: Sequence[Estimate]) -> Iterator[str | Caution]:
    yield from rater_warnings(estimates)
    if estimates and not any(it.key.rater for it in estimates):
        yield "monitorability has no monitor. Add a judge, or labels from `cotfaith label`."
    for model in sorted({it.key.model for it in estimates if NO_UNCUED in it.note}):
        yield (
            f"{model}: a monitor rated none of the uncued responses, so its false alarms and its "
            "score are unknown. It needs their texts as well as their answers."
        )
